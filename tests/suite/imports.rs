//! Imports go one way, among files and among folders, in the generator and in the run-time crates.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use e2e::{Project, read, repository};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Item, UseTree, Visibility};

/// The segments of a module's path, or of an item's.
type Segments = Vec<String>;
type Imports = BTreeMap<Segments, BTreeSet<Segments>>;

#[derive(Default)]
struct Module {
    /// The path that each `use` names, as it is written.
    uses: Vec<Segments>,
    /// The paths on which its code depends. A name that it only passes on is not among them.
    needs: Vec<Segments>,
}

struct Crate(BTreeMap<Segments, Module>);

impl Module {
    fn parse(text: &str) -> Self {
        let mut module = Self::default();
        for item in syn::parse_file(text).unwrap().items {
            match item {
                Item::Use(item) => {
                    let paths = paths_of_use(&item.tree);
                    if matches!(item.vis, Visibility::Inherited) {
                        module.needs.extend(paths.clone());
                    }
                    module.uses.extend(paths);
                }
                // Only tests stand in a module without a file of its own.
                Item::Mod(_) => {}
                item => paths_in(item.to_token_stream(), &mut module.needs),
            }
        }
        module
    }
}

fn paths_of_use(tree: &UseTree) -> Vec<Segments> {
    match tree {
        UseTree::Path(path) => {
            let below = paths_of_use(&path.tree).into_iter();
            below
                .map(|rest| [vec![path.ident.to_string()], rest].concat())
                .collect()
        }
        UseTree::Group(group) => group.items.iter().flat_map(paths_of_use).collect(),
        UseTree::Name(name) if name.ident != "self" => vec![vec![name.ident.to_string()]],
        UseTree::Rename(name) => vec![vec![name.ident.to_string()]],
        UseTree::Name(_) | UseTree::Glob(_) => vec![Vec::new()],
    }
}

/// Adds each `a::b::c` among the tokens.
fn paths_in(tokens: TokenStream, found: &mut Vec<Segments>) {
    let (mut paths, mut colons) = (Vec::<Segments>::new(), 0);
    for token in tokens {
        match (&token, paths.last_mut()) {
            (TokenTree::Ident(name), Some(path)) if colons == 2 => path.push(name.to_string()),
            (TokenTree::Ident(name), _) => paths.push(vec![name.to_string()]),
            (TokenTree::Group(group), _) => paths_in(group.stream(), found),
            _ => {}
        }
        let is_colon = matches!(&token, TokenTree::Punct(it) if it.as_char() == ':');
        colons = if is_colon { colons + 1 } else { 0 };
    }
    found.extend(paths.into_iter().filter(|path| path.len() > 1));
}

impl Crate {
    fn read(root: &Path) -> Self {
        let files = walkdir::WalkDir::new(root).into_iter().flatten();
        let files = files.filter(|it| it.path().extension().is_some_and(|it| it == "rs"));
        let modules = files.map(|file| {
            let local = file.path().strip_prefix(root).unwrap().with_extension("");
            let mut path: Segments = local.iter().map(|it| it.display().to_string()).collect();
            path.pop_if(|last| last == "mod" || last == "lib");
            (path, Module::parse(&read(file.path())))
        });
        Self(modules.collect())
    }

    /// The module that defines what a path means in `from`, unless it is another crate's.
    fn home(&self, from: &[String], path: &[String]) -> Option<Segments> {
        let mut at = from.to_vec();
        for (index, segment) in path.iter().enumerate() {
            let child = [&at[..], std::slice::from_ref(segment)].concat();
            let mut uses = self.0[&at].uses.iter();
            let imported = uses.find(|it| it.len() > 1 && it.last() == Some(segment));
            match (segment.as_str(), imported) {
                ("crate", _) => at.clear(),
                ("super", _) => _ = at.pop(),
                _ if self.0.contains_key(&child) => at = child,
                (_, Some(imported)) if imported[0] != *segment => {
                    return self.home(&at, &[imported, &path[index + 1..]].concat());
                }
                _ => return (index > 0).then_some(at),
            }
        }
        Some(at)
    }

    fn imports(&self) -> Imports {
        let of_module = |(path, module): (&Segments, &Module)| {
            let homes = module.needs.iter().filter_map(|it| self.home(path, it));
            (path.clone(), homes.collect())
        };
        self.0.iter().map(of_module).collect()
    }
}

/// The same, with each folder at this depth standing for all that is in it.
fn among_folders(imports: &Imports, depth: usize) -> Imports {
    let folder = |path: &Segments| path.iter().take(depth).cloned().collect();
    let mut folders = Imports::new();
    for (module, used) in imports {
        let own = folders.entry(folder(module)).or_default();
        own.extend(used.iter().map(folder));
    }
    folders
}

/// What is left once the modules at either end of a chain of imports are taken away, again and again.
fn circles(mut imports: Imports) -> Imports {
    loop {
        let left: BTreeSet<_> = imports.keys().cloned().collect();
        for (module, used) in &mut imports {
            used.retain(|other| other != module && left.contains(other));
        }
        let imported: BTreeSet<_> = imports.values().flatten().cloned().collect();
        imports.retain(|module, used| !used.is_empty() && imported.contains(module));
        if imports.len() == left.len() {
            return imports;
        }
    }
}

#[test]
fn no_file_and_no_top_folder_is_in_a_circle_of_imports() {
    let run_time = repository("codegen/runtime").read_dir().unwrap().flatten();
    let roots = run_time.map(|it| it.path().join("src"));
    for root in roots.chain([repository("codegen/src")]) {
        let imports = Crate::read(&root).imports();
        assert!(imports.values().any(|used| !used.is_empty()), "{root:?}");
        let folders = circles(among_folders(&imports, 1));
        assert_eq!(folders, Imports::new(), "among the folders of {root:?}");
        assert_eq!(circles(imports), Imports::new(), "in {root:?}");
    }
}

#[test]
fn a_circle_is_found_through_a_name_that_is_passed_on() {
    let project = Project::empty();
    project.write("lib.rs", "mod a; mod b; mod c;");
    project.write("a/mod.rs", "mod inner; pub use inner::Thing;");
    project.write("a/inner.rs", "pub struct Thing(crate::b::Other);");
    project.write(
        "b.rs",
        "use super::a::{Thing}; pub struct Other(Box<Thing>);",
    );
    project.write("c.rs", "use crate::b::Other;");
    let found = circles(Crate::read(&project.path("")).imports());
    let found: Vec<String> = found.keys().map(|it| it.join("/")).collect();
    assert_eq!(found, ["a/inner", "b"]);
}
