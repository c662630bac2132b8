//! Finds the messages and the other texts in Rust that is not a test's.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::collections::BTreeSet;
use std::path::Path;

/// What is given to these goes to the log or to a panic, or is a name within the program.
const NOT_SHOWN: [&str; 24] = [
    "debug",
    "info",
    "warn",
    "error",
    "assert",
    "expect",
    "include",
    "include_bytes",
    "page",
    "page_keeping_focus",
    "Named",
    "Numbered",
    "built_in",
    "path_to",
    "with_added_extension",
    "strftime",
    "starts_with",
    "strip_prefix",
    "strip_suffix",
    "trim_start_matches",
    "unreachable",
    "panic",
    "debug_assert",
    "cfg",
];

pub struct Used {
    pub id: String,
    pub values: BTreeSet<String>,
    /// A library's message has its English beside it.
    pub english: Option<String>,
}

#[derive(Default)]
pub struct Source {
    pub messages: Vec<Used>,
    pub loose_texts: Vec<String>,
}

/// Each file by its path under `src`.
pub fn of_crate(folder: &Path) -> Vec<(String, Source)> {
    let source = folder.join("src");
    let mut waiting = Vec::from(["lib.rs", "main.rs"].map(|root| source.join(root)));
    let mut found = Vec::new();
    while let Some(file) = waiting.pop() {
        let Ok(text) = std::fs::read_to_string(&file) else { continue };
        let is_root = ["lib.rs", "main.rs", "mod.rs"].iter().any(|it| file.ends_with(it));
        let beside = if is_root { file.with_file_name("") } else { file.with_extension("") };
        for pair in without_tests(text.parse().unwrap()).windows(2) {
            if let [TokenTree::Ident(word), TokenTree::Ident(name)] = pair
                && word == "mod"
            {
                waiting.extend(
                    [format!("{name}.rs"), format!("{name}/mod.rs")].map(|it| beside.join(it)),
                );
            }
        }
        let name = file.strip_prefix(&source).unwrap().display().to_string();
        found.push((name, Source::read(&text)));
    }
    found
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(it) if it.as_char() == mark)
}

/// And without attributes, which comments are too.
fn without_tests(stream: TokenStream) -> Vec<TokenTree> {
    let (mut tokens, mut kept) = (stream.into_iter(), Vec::new());
    while let Some(token) = tokens.next() {
        if !is_mark(&token, '#') {
            kept.push(token);
            continue;
        }
        let attribute = tokens.find(|it| !is_mark(it, '!')).unwrap().to_string().replace(' ', "");
        if attribute.starts_with("[cfg(test") || attribute.starts_with("[cfg(all(test") {
            let is_body = |it: &TokenTree| matches!(it, TokenTree::Group(it) if it.delimiter() == Delimiter::Brace);
            tokens.find(|it| is_mark(it, ';') || is_body(it));
        }
    }
    kept
}

fn text_of(token: &TokenTree) -> Option<String> {
    let TokenTree::Literal(literal) = token else { return None };
    let syn::Lit::Str(text) = syn::Lit::new(literal.clone()) else { return None };
    Some(text.value())
}

impl Source {
    pub fn read(text: &str) -> Self {
        let mut source = Self::default();
        source.walk(&without_tests(text.parse().unwrap()), true);
        source
    }

    fn walk(&mut self, tokens: &[TokenTree], may_be_shown: bool) {
        for (at, token) in tokens.iter().enumerate() {
            let TokenTree::Group(group) = token else {
                self.loose_texts.extend(text_of(token).filter(|_| may_be_shown));
                continue;
            };
            let called = match &tokens[..at] {
                _ if group.delimiter() != Delimiter::Parenthesis => String::new(),
                [.., TokenTree::Ident(name), mark] if is_mark(mark, '!') => format!("{name}!"),
                [.., TokenTree::Ident(name)] => name.to_string(),
                _ => String::new(),
            };
            let inner = without_tests(group.stream());
            if let ("tr!" | "message!", Some(id)) =
                (called.as_str(), inner.first().and_then(text_of))
            {
                let english = inner.get(2).and_then(text_of);
                let values = &inner[if english.is_some() { 3 } else { 1 }..];
                let names = values
                    .split(|it| is_mark(it, ','))
                    .filter_map(|it| Some(it.first()?.to_string()));
                self.messages.push(Used { id, english, values: names.collect() });
                self.walk(values, may_be_shown);
            } else {
                // `notices.warn` shows its words, and `warn!` does not.
                let is_hidden =
                    called != "warn" && NOT_SHOWN.contains(&called.trim_end_matches('!'));
                self.walk(&inner, may_be_shown && !is_hidden);
            }
        }
    }
}
