//! A friend comes by an invitation.

use crate::harness::{SERVER, Window, isolated};

#[test]
fn a_pasted_invitation_joins_its_own_server_and_leaves_the_saved_one() {
    isolated(|world| {
        let (_server, host) = (world.server(), world.host(""));
        let settings = "server = 'localhost:9'\n";
        world.give("ada", "settings.toml", settings);
        let window = world.title_screen("ada");
        window.choose("Race online");
        window.choose("Join by code");
        let _owner = window.copy(world, &format!("Come and race! {SERVER}#test"));
        window.send("key ctrl+v Return", "focus: \"Ready\"");
        window.send("key Return", "race 1 starts");
        window.close();
        assert_eq!(host.finish().success()["players"][1], "Player");
        assert_eq!(
            std::fs::read_to_string(world.kept_by("ada", "settings.toml")).unwrap(),
            settings
        );
    });
}

#[test]
fn one_window_invites_and_another_pastes_and_both_race_to_a_result() {
    isolated(|world| {
        world.give_ring("ada");
        let (host, guest) = (world.title_screen("ada"), world.title_screen("bob"));
        host.choose("Race online");
        assert_eq!(host.latest("focus: "), "\"Invite a friend\"");
        assert!(std::net::TcpStream::connect("10.77.0.1:3536").is_err());
        host.send("key Return", "focus: \"Copy the invitation\"");
        host.send("key Return", "is on the clipboard");
        let invitation = host.run("xclip", "-selection clipboard -o");

        let (start, end) = invitation.split_at(50);
        let _owner = guest.copy(world, &format!("Ada: race me?\n{start}\n{end}."));
        guest.choose("Race online");
        guest.choose("Join by code");
        guest.go_to("Paste");
        guest.xdotool("key Return");
        let both = [&host, &guest];
        Window::race_one_lap_of_the_ring(both);
        let secret = invitation.parse::<slipframe_rollback::Invitation>().unwrap().room.to_string();
        assert!(both.iter().all(|window| !window.game.log().contains(&secret)));
    });
}

#[test]
fn a_pasted_code_or_server_waits_with_the_focus_on_join() {
    isolated(|world| {
        let window = world.title_screen("ada");
        window.choose("Race online");
        window.choose("Join by code");
        for text in ["k7m-4qx", "example.test/page#intro"] {
            let _owner = window.copy(world, text);
            window.go_to("Paste");
            window.send("key Return", "focus: \"Join\"");
        }
        window.go_to("Back");
        assert_eq!(window.latest("page: "), "code", "it dialled what was only pasted");
    });
}

#[test]
fn the_command_does_not_show_an_address_that_was_to_be_hidden() {
    isolated(|world| {
        let host = world.start("slipframe-lab", "peer --invite invitation");
        host.wait_for_log("waiting for a player");
        let invitation = std::fs::read_to_string(world.path("invitation")).unwrap();
        world.give("ada", "settings.toml", "hide_address = true");
        for (player, flags) in
            [("ada", "race"), ("ada", "watch --path server"), ("bob", "race --path server")]
        {
            let window = world
                .window(player, &format!("{flags} --exit-after-race --invitation {invitation}"));
            window.finish().assert_fails(2, "shows the host your address");
        }
        world
            .window("ada", &format!("race --path auto --invitation {invitation}"))
            .game
            .wait_for_log("race 1 starts");
    });
}
