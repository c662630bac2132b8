//! No file imports one that imports it back, however far round, and no top-level module does.

use crate::harness::{World, in_repository};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// A path from the crate's root, such as `["ui", "input"]`.
type Name = Vec<String>;
type Graph = BTreeMap<Name, BTreeSet<Name>>;

#[test]
fn the_game_has_no_import_circle() {
    assert_eq!(import_circle(&in_repository("game/src")), None);
}

/// Within a layer, one type's methods may be spread over several files, so only layers are held to it.
#[test]
fn the_library_has_no_circle_between_its_layers() {
    let [_, modules] = graphs(&in_repository("netcode/rollback/src"));
    assert_eq!(circle_in(&modules), None);
    let imports = |module: &str| modules[&vec![module.to_owned()]].iter().flatten();
    for protocol in ["peered", "timeline", "link", "replay"] {
        assert!(imports(protocol).all(|import| import != "storage"), "{protocol} uses the disk");
    }
}

/// Names a circle in the crate whose `lib.rs` is in `folder`.
fn import_circle(folder: &Path) -> Option<String> {
    let mut graphs = ["files", "modules"].into_iter().zip(graphs(folder));
    graphs.find_map(|(kind, graph)| Some(format!("{kind}: {}", circle_in(&graph)?)))
}

/// What each file imports, and each top-level module. Code for tests alone is exempt, and a name
/// that `lib.rs` re-exports counts as an import of the file that it comes from.
fn graphs(folder: &Path) -> [Graph; 2] {
    let mut source = Source::default();
    source.read_file(folder, Name::new());
    let files = source.imports();
    let mut modules = Graph::new();
    for (file, imports) in &files {
        let top = |name: &Name| name.iter().take(1).cloned().collect::<Name>();
        modules.entry(top(file)).or_default().extend(imports.iter().map(top));
    }
    [files, modules]
}

fn circle_in(graph: &Graph) -> Option<String> {
    let mut cleared = BTreeSet::new();
    graph.keys().find_map(|start| circle_from(graph, &[start], &mut cleared))
}

fn circle_from<'a>(
    graph: &'a Graph,
    way: &[&'a Name],
    cleared: &mut BTreeSet<&'a Name>,
) -> Option<String> {
    let (here, before) = way.split_last().unwrap();
    if let Some(start) = before.iter().position(|earlier| earlier == here) {
        let show = |name: &&Name| if name.is_empty() { "crate".into() } else { name.join("::") };
        return Some(way[start..].iter().map(show).collect::<Vec<_>>().join(" → "));
    }
    if !cleared.insert(here) {
        return None;
    }
    let mut onward = graph[*here].iter().filter(|next| next != here);
    onward.find_map(|next| circle_from(graph, &[way, &[next]].concat(), cleared))
}

#[derive(Default)]
struct Source {
    /// Each file, with every path in it as written and the module that it is written in.
    files: BTreeMap<Name, Vec<(Name, Name)>>,
    /// What each module's `use` lines bring in, by the name that it gets there.
    used: BTreeMap<Name, Name>,
}

impl Source {
    fn read_file(&mut self, folder: &Path, file: Name) {
        let stem = folder.join(if file.is_empty() { "lib".into() } else { file.join("/") });
        let text = std::fs::read_to_string(stem.with_extension("rs"))
            .or_else(|_| std::fs::read_to_string(stem.join("mod.rs")))
            .unwrap_or_else(|error| panic!("{}: {error}", stem.display()));
        self.files.insert(file.clone(), Vec::new());
        self.read_module(folder, &file, &file, &tokens(&text));
    }

    fn read_module(&mut self, folder: &Path, file: &Name, module: &Name, mut rest: &[&str]) {
        let within = |name: &str| [module.clone(), vec![name.to_owned()]].concat();
        while !rest.is_empty() {
            let mut paths = Vec::new();
            rest = match rest {
                ["#", "[", "cfg", "(", "test", ..]
                | ["#", "[", "cfg", "(", "any" | "all", "(", "test", ..] => after_item(rest),
                ["pub", "(", ..] => after_group(&rest[1..]),
                ["mod", name, ";", after @ ..] => {
                    self.read_file(folder, within(name));
                    after
                }
                ["mod", name, "{", ..] => {
                    let after = after_group(&rest[2..]);
                    self.read_module(
                        folder,
                        file,
                        &within(name),
                        &rest[3..rest.len() - after.len()],
                    );
                    after
                }
                ["use", tree @ ..] => {
                    let after = read_paths(tree, Name::new(), &mut paths);
                    self.used.extend(paths.iter().map(|(path, name)| (within(name), path.clone())));
                    after
                }
                [_, "::", ..] => read_paths(rest, Name::new(), &mut paths),
                _ => &rest[1..],
            };
            let written = paths.into_iter().map(|(path, _)| (module.clone(), path));
            self.files.get_mut(file).unwrap().extend(written);
        }
    }

    fn imports(&self) -> Graph {
        let imports = |paths: &Vec<(Name, Name)>| {
            let full = paths.iter().map(|(module, path)| self.resolve(module, path));
            full.map(|name| self.file_of(&name)).collect()
        };
        self.files.iter().map(|(file, paths)| (file.clone(), imports(paths))).collect()
    }

    /// A path into another crate comes out as one within `module`, which makes no circle.
    fn resolve(&self, module: &[String], path: &[String]) -> Name {
        let Some((first, rest)) = path.split_first() else { return module.to_vec() };
        let local = [module, &path[..1]].concat();
        match (first.as_str(), self.used.get(&local)) {
            ("crate", _) => self.resolve(&[], rest),
            ("super", _) => self.resolve(&module[..module.len() - 1], rest),
            ("self", _) => self.resolve(module, rest),
            (_, Some(used)) if used[0] != *first && !self.files.contains_key(&local) => {
                let target = self.resolve(module, used);
                // Only the root is looked through. Elsewhere, a re-export is part of its file.
                if module.is_empty() || self.files.contains_key(&target) {
                    [&target, rest].concat()
                } else {
                    local
                }
            }
            _ => [module, path].concat(),
        }
    }

    fn file_of(&self, name: &[String]) -> Name {
        let mut outwards = (0..=name.len()).rev().map(|length| name[..length].to_vec());
        outwards.find(|module| self.files.contains_key(module)).unwrap()
    }
}

/// Reads `a::b` or `a::{b, c as d}` into paths, each with the name that a `use` gives it.
fn read_paths<'a, 'b>(
    tokens: &'a [&'b str],
    mut path: Name,
    paths: &mut Vec<(Name, String)>,
) -> &'a [&'b str] {
    if tokens[0] == "{" {
        let mut rest = &tokens[1..];
        while rest[0] != "}" {
            rest = read_paths(rest, path.clone(), paths);
            rest = rest.strip_prefix(&[","]).unwrap_or(rest);
        }
        return &rest[1..];
    }
    if tokens[0] != "self" || path.is_empty() {
        path.push(tokens[0].to_owned());
    }
    let (name, rest) = match &tokens[1..] {
        ["::", rest @ ..] => return read_paths(rest, path, paths),
        ["as", name, rest @ ..] => (name.to_string(), rest),
        rest => (path.last().unwrap().clone(), rest),
    };
    paths.push((path, name));
    rest
}

/// What follows the bracket that closes the first token.
fn after_group<'a, 'b>(tokens: &'a [&'b str]) -> &'a [&'b str] {
    let mut rest = &tokens[1..];
    while !matches!(rest[0], ")" | "]" | "}") {
        rest = if matches!(rest[0], "(" | "[" | "{") { after_group(rest) } else { &rest[1..] };
    }
    &rest[1..]
}

fn after_item<'a, 'b>(mut rest: &'a [&'b str]) -> &'a [&'b str] {
    loop {
        rest = match rest[0] {
            "{" => return after_group(rest),
            ";" | "}" => return rest,
            "(" | "[" => after_group(rest),
            _ => &rest[1..],
        };
    }
}

/// Words and punctuation, without comments, strings and characters.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    while let Some(first) = text.chars().next() {
        let past = |from: usize, end: &str| {
            text[from..].find(end).map_or(text.len(), |at| from + at + end.len())
        };
        let raw = text.strip_prefix('b').unwrap_or(text).strip_prefix('r');
        let hashes = raw.and_then(|raw| Some(&raw[..raw.find(|letter| letter != '#')?]));
        let (length, is_token) = match first {
            '/' if text.starts_with("//") => (past(0, "\n"), false),
            '/' if text.starts_with("/*") => (past(2, "*/"), false),
            '\'' if text.starts_with("'\\") => (past(3, "'"), false),
            '\'' if text.chars().nth(2) == Some('\'') => (past(1, "'"), false),
            '"' => {
                let mut end = 1;
                while text.as_bytes()[end] != b'"' {
                    end += if text.as_bytes()[end] == b'\\' { 2 } else { 1 };
                }
                (end + 1, false)
            }
            _ if raw.zip(hashes).is_some_and(|(raw, at)| raw[at.len()..].starts_with('"')) => {
                (past(past(0, "\""), &format!("\"{}", hashes.unwrap())), false)
            }
            ':' if text.starts_with("::") => (2, true),
            _ if is_word(first) => {
                (text.find(|letter| !is_word(letter)).unwrap_or(text.len()), true)
            }
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        tokens.extend(is_token.then_some(&text[..length]));
        text = &text[length..];
    }
    tokens
}

#[test]
fn a_circle_is_named_however_it_is_written() {
    let circle = |[a, inner, b]: [&str; 3]| {
        let world = World::new();
        std::fs::create_dir(world.path("a")).unwrap();
        let lib = "mod a; mod b; #[cfg(test)] mod absent; pub use {a::A, b::B as Renamed};";
        let a = format!("pub mod inner; {a}");
        for (name, text) in [("lib.rs", lib), ("a/mod.rs", &a), ("a/inner.rs", inner), ("b.rs", b)]
        {
            std::fs::write(world.path(name), text).unwrap();
        }
        import_circle(&world.path(""))
    };
    let (files, modules) = (Some("files: a → b → a"), Some("modules: a → b → a"));
    for (sources, expected) in [
        (["use crate::b::B;", "", ""], None),
        (["use crate::b::B;", "", "use super::{a::{self, A}};"], files),
        (["fn f() { g('\"', r#\"\"\"#, crate::b::f::<u8>()) }", "", "use crate::A;"], files),
        (["use crate::Renamed;", "", "mod m { type T = super::super::a::A; }"], files),
        (["pub use inner::I;", "use super::A;", ""], Some("files: a → a::inner → a")),
        (["", "use crate::b;", "use crate::a;"], modules),
        (["", "use crate::b;", "use crate::a; a::inner::f();"], Some("files: b → a::inner → b")),
        (["use crate::b;", "", "#[cfg(test)] mod tests { use crate::a; }"], None),
        (["use crate::b;", "", "// crate::a\nconst S: &str = \"\\\" crate::a\";"], None),
    ] {
        assert_eq!(circle(sources).as_deref(), expected, "{sources:?}");
    }
}
