//! Crates and their folders use only those below them, and nothing imports what imports it back.

mod imports;

use crate::harness::{World, in_repository};
use imports::{Graph, Name};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Each order is from the top down, as `docs/architecture.md` gives it.
const CRATES: &str = "game, netcode/lab, league, netcode/bevy/example → netcode, netcode/bevy → tracks → rules → netcode/rollback → signaling → message";
const FOLDERS: [(&str, &str); 5] = [
    (
        "netcode/rollback/src/lib.rs",
        "host, refereed, peered, synctest, inspection → spectate → timeline → link → transport, storage → network_record → replay",
    ),
    ("game/src/lib.rs", "screens → hud → ui → sound → scene → stage → motion"),
    ("rules/src/lib.rs", "bot, stored → frame → track"),
    ("tracks/src/lib.rs", "import → design, table"),
    ("league/src/main.rs", "errands, web → store"),
];

#[test]
fn the_docs_give_these_orders() {
    let docs = std::fs::read_to_string(in_repository("docs/architecture.md")).unwrap();
    for order in FOLDERS.map(|(_, order)| order).into_iter().chain([CRATES]) {
        assert!(docs.contains(order), "{order}");
    }
}

#[test]
fn no_crate_depends_on_one_above_it() {
    let shared = &manifest("")["workspace"]["dependencies"];
    let uses = |folder: &String| {
        let manifest = manifest(folder);
        let names =
            manifest.get("dependencies").into_iter().flat_map(|it| it.as_table().unwrap().keys());
        let paths = names.filter_map(|name| shared.get(name)?.get("path")?.as_str());
        (vec![folder.clone()], paths.map(|path| vec![path.to_owned()]).collect())
    };
    let crates: Graph = crates().iter().map(uses).collect();
    assert_eq!(crates.len(), CRATES.split(['→', ',']).count(), "a crate has no place in the order");
    assert_eq!(uses_out_of_order(&crates, CRATES), [""; 0]);
}

#[test]
fn no_folder_depends_on_one_above_it() {
    for (root, order) in FOLDERS {
        let modules = modules(&in_repository(root));
        assert_eq!(uses_out_of_order(&modules, order), [""; 0], "in {root}");
    }
}

#[test]
fn the_librarys_protocol_never_uses_the_disk() {
    let modules = modules(&in_repository(FOLDERS[0].0));
    for protocol in ["peered", "timeline", "link", "replay"] {
        let mut imports = modules[&vec![protocol.to_owned()]].iter().flatten();
        assert!(imports.all(|import| import != "storage"), "{protocol} uses the disk");
    }
}

#[test]
fn the_game_has_no_import_circle() {
    assert_eq!(import_circle(&in_repository("game/src/lib.rs")), None);
}

/// In the other crates, a folder's files may share its types.
#[test]
fn no_crate_has_a_circle_between_its_top_level_modules() {
    let circle =
        |root: PathBuf| Some(format!("{}: {}", root.display(), circle_in(&modules(&root))?));
    let roots = crates().into_iter().flat_map(|folder| {
        ["lib.rs", "main.rs"].map(|root| in_repository(&format!("{folder}/src/{root}")))
    });
    assert_eq!(roots.filter(|root| root.exists()).filter_map(circle).collect::<Vec<_>>(), [""; 0]);
}

/// The root names every module, and all may use its constants, so what it imports does not count.
fn modules(root: &Path) -> Graph {
    let mut modules = imports::of_modules(&imports::of_files(root));
    modules.insert(Name::new(), BTreeSet::new());
    modules
}

fn manifest(folder: &str) -> toml::Table {
    std::fs::read_to_string(in_repository(folder).join("Cargo.toml")).unwrap().parse().unwrap()
}

/// The folders of the workspace's crates, other than its tests.
fn crates() -> Vec<String> {
    let members: Vec<String> = manifest("")["workspace"]["members"].clone().try_into().unwrap();
    members.into_iter().filter(|folder| !folder.starts_with("tests")).collect()
}

/// A use counts even if it goes through something that has no place in the order.
fn uses_out_of_order(graph: &Graph, order: &str) -> Vec<String> {
    let levels = order.split('→').enumerate();
    let places: Vec<(Name, usize)> = levels
        .flat_map(|(level, names)| names.split(',').map(move |it| (vec![it.trim().into()], level)))
        .collect();
    let mut found = Vec::new();
    for (user, level) in &places {
        let (mut reached, mut next) = (BTreeSet::from([user]), vec![user]);
        while let Some(name) = next.pop() {
            for used in graph[name].iter().filter(|used| reached.insert(used)) {
                match places.iter().find(|(name, _)| name == used) {
                    Some((_, below)) if below > level => {}
                    Some(_) => found.push(format!("{} uses {}", user[0], used[0])),
                    None => next.push(used),
                }
            }
        }
    }
    found
}

fn import_circle(root: &Path) -> Option<String> {
    let files = imports::of_files(root);
    let graphs = [("files", &files), ("modules", &imports::of_modules(&files))];
    graphs.into_iter().find_map(|(kind, graph)| Some(format!("{kind}: {}", circle_in(graph)?)))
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

#[test]
fn a_use_of_a_higher_or_equal_layer_is_named() {
    let name = |name: &str| vec![name.to_owned()];
    let uses = [("a", "b"), ("b", "loose"), ("loose", "c"), ("c", "c")];
    let graph: Graph = uses.map(|(user, used)| (name(user), [name(used)].into())).into();
    assert_eq!(uses_out_of_order(&graph, "a → b → c"), [""; 0]);
    assert_eq!(uses_out_of_order(&graph, "a, b → c"), ["a uses b"]);
    assert_eq!(uses_out_of_order(&graph, "a → c → b"), ["b uses c"]);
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
        import_circle(&world.path("lib.rs"))
    };
    let (files, modules) = (Some("files: a → b → a"), Some("modules: a → b → a"));
    for (sources, expected) in [
        (["use crate::b::B;", "", ""], None),
        (["use crate::b::B;", "", "use super::{a::{self, A}};"], files),
        (["fn f() { g('\"', r#\"\"\"#, crate::b::f::<u8>()) }", "", "use crate::A;"], files),
        (["use crate::Renamed;", "", "mod m { type T = super::super::a::A; }"], files),
        (["pub use inner::I;", "use super::A;", ""], Some("files: a → a::inner → a")),
        (["", "use crate::b;", "use crate::a;"], modules),
        (
            ["", "use crate::b;", "use crate::a; type T = a::inner::T;"],
            Some("files: b → a::inner → b"),
        ),
        (["use crate::b;", "", "#[cfg(test)] mod tests { use crate::a; }"], None),
        (["use crate::b;", "", "// crate::a\nconst S: &str = \"\\\" crate::a\";"], None),
    ] {
        assert_eq!(circle(sources).as_deref(), expected, "{sources:?}");
    }
}
