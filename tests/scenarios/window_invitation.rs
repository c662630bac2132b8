//! A friend comes by an invitation.

use crate::harness::{SERVER, isolated};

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
