//! One piece of text that carries both a server and a room's code: `SERVER#CODE`.

pub fn write(server: &str, code: &str) -> String {
    format!("{server}#{code}")
}

/// The server and the code, if the text has an invitation in it. It may be part of a message.
pub fn find(text: &str) -> Option<(&str, &str)> {
    let wrapping = |letter: char| "\"'`()<>.,!?“”".contains(letter);
    let words = text.split_whitespace().map(|word| word.trim_matches(wrapping));
    words
        .filter_map(|word| word.rsplit_once('#'))
        .find(|(server, code)| !server.is_empty() && !code.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_invitation_is_found_in_the_message_that_it_came_in() {
        let invitation = write("wss://race.example.org/club", "K7M2QX");
        for text in [&invitation, &format!("Round #2? Paste this:\n({invitation}).")] {
            assert_eq!(find(text), Some(("wss://race.example.org/club", "K7M2QX")));
        }
        assert_eq!(["K7M2QX", "#K7M2QX", "host#"].map(find), [None; 3]);
    }
}
