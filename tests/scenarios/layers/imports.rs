//! Reads which files of a crate use which others.

use proc_macro2::TokenTree;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Attribute, ExprPath, ImplItem, Item, Meta, Token, UseTree};

/// A path from the crate's root, such as `["ui", "input"]`.
pub type Name = Vec<String>;
pub type Graph = BTreeMap<Name, BTreeSet<Name>>;

/// What each file imports, from `root` down. Code for tests alone is exempt, and a name that the
/// root re-exports counts as an import of the file that it comes from.
pub fn of_files(root: &Path) -> Graph {
    let mut source = Source { folder: root.parent().unwrap().to_owned(), ..Source::default() };
    source.read_file(root);
    let imports = |paths: &Vec<(Name, Name)>| {
        paths.iter().map(|(module, path)| source.file_of(&source.resolve(module, path))).collect()
    };
    source.files.iter().map(|(file, paths)| (file.clone(), imports(paths))).collect()
}

/// The same, with each top-level module taken as one.
pub fn of_modules(files: &Graph) -> Graph {
    let top = |name: &Name| name.iter().take(1).cloned().collect::<Name>();
    let mut modules = Graph::new();
    for (file, imports) in files {
        modules.entry(top(file)).or_default().extend(imports.iter().map(top));
    }
    modules
}

#[derive(Default)]
struct Source {
    folder: PathBuf,
    /// Each file, with every path in it as written and the module that it is written in.
    files: BTreeMap<Name, Vec<(Name, Name)>>,
    /// What each module's `use` lines bring in, by the name that it gets there.
    used: BTreeMap<Name, Name>,
    /// Where the reading has come to.
    file: Name,
    module: Name,
}

impl Source {
    fn read_file(&mut self, path: &Path) {
        let read = || {
            Ok::<_, Box<dyn std::error::Error>>(syn::parse_file(&std::fs::read_to_string(path)?)?)
        };
        let syntax = read().unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let outer = std::mem::replace(&mut self.file, self.module.clone());
        self.files.insert(self.file.clone(), Vec::new());
        self.visit_file(&syntax);
        self.file = outer;
    }

    fn note(&mut self, path: Name) {
        self.files.get_mut(&self.file).unwrap().push((self.module.clone(), path));
    }

    fn read_use(&mut self, tree: &UseTree, start: &[String]) {
        let then = |last: &syn::Ident| match last == "self" && !start.is_empty() {
            true => start.to_vec(),
            false => [start, &[last.to_string()]].concat(),
        };
        let (path, rename) = match tree {
            UseTree::Path(step) => return self.read_use(&step.tree, &then(&step.ident)),
            UseTree::Group(all) => return all.items.iter().for_each(|it| self.read_use(it, start)),
            UseTree::Glob(_) => return self.note(start.to_vec()),
            UseTree::Name(last) => (then(&last.ident), None),
            UseTree::Rename(last) => (then(&last.ident), Some(last.rename.to_string())),
        };
        let name = rename.unwrap_or_else(|| path.last().unwrap().clone());
        self.used.insert([&self.module[..], &[name]].concat(), path.clone());
        self.note(path);
    }

    /// A macro's arguments have no grammar, so whatever looks like a path is taken for one.
    fn read_arguments(&mut self, input: ParseStream) -> syn::Result<()> {
        while !input.is_empty() {
            if input.peek2(Token![::]) && input.fork().parse::<ExprPath>().is_ok() {
                self.visit_expr_path(&input.parse()?);
            } else if let TokenTree::Group(group) = input.parse()? {
                (|inner: ParseStream| self.read_arguments(inner)).parse2(group.stream())?;
            }
        }
        Ok(())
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

impl Visit<'_> for Source {
    fn visit_item(&mut self, item: &Item) {
        let attributes: &[Attribute] = match item {
            Item::Const(item) => &item.attrs,
            Item::Fn(item) => &item.attrs,
            Item::Impl(item) => &item.attrs,
            Item::Mod(item) => &item.attrs,
            Item::Use(item) => &item.attrs,
            _ => &[],
        };
        if !is_for_tests(attributes) {
            visit::visit_item(self, item);
        }
    }

    fn visit_impl_item(&mut self, item: &ImplItem) {
        if !matches!(item, ImplItem::Fn(method) if is_for_tests(&method.attrs)) {
            visit::visit_impl_item(self, item);
        }
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        self.module.push(item.ident.to_string());
        let stem = self.folder.join(self.module.join("/"));
        match &item.content {
            Some((_, items)) => items.iter().for_each(|item| self.visit_item(item)),
            None if stem.join("mod.rs").exists() => self.read_file(&stem.join("mod.rs")),
            None => self.read_file(&stem.with_extension("rs")),
        }
        self.module.pop();
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.read_use(&item.tree, &[]);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        // A lone name is local, or came by a `use`.
        if path.segments.len() > 1 {
            self.note(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        call.parse_body_with(|input: ParseStream| self.read_arguments(input)).unwrap();
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    fn needs_tests(condition: &Meta) -> bool {
        let Meta::List(list) = condition else {
            return condition.path().is_ident("test") || condition.path().is_ident("fuzzing");
        };
        let parts =
            || list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).unwrap();
        (list.path.is_ident("all") && parts().iter().any(needs_tests))
            || (list.path.is_ident("any") && parts().iter().all(needs_tests))
    }
    let mut conditions = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    conditions.any(|attribute| needs_tests(&attribute.parse_args().unwrap()))
}
