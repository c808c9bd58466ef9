//! A module's hand-written files, and what each name in them stands for.

use std::collections::HashMap;

use super::syntax::{Expr, File, Function};

/// What upjet's `config` package does about names, in the Go that the reader follows.
const UPJET_MODEL: &str = include_str!("upjet.go");
const UPJET_FOLDER: &str = "(upjet)";

pub struct Program {
    /// The module's path in `go.mod`.
    module: String,
    pub files: Vec<File>,
    /// By folder, and then by name.
    packages: HashMap<String, Package>,
}

#[derive(Default)]
struct Package {
    name: String,
    /// The index of the file, and of the declaration in it.
    functions: HashMap<String, (usize, usize)>,
    values: HashMap<String, (usize, usize)>,
}

pub enum Declared<'p> {
    Function(&'p Function),
    Value(&'p Expr),
}

impl Program {
    pub fn new(module: &str, mut files: Vec<File>) -> Self {
        files.push(super::parse::file(
            &format!("{UPJET_FOLDER}/config.go"),
            UPJET_MODEL,
        ));
        let mut packages = HashMap::<String, Package>::new();
        for (index, file) in files.iter().enumerate() {
            let package = packages.entry(file.folder().into()).or_default();
            package.name.clone_from(&file.package);
            for (at, (name, _)) in file.functions.iter().enumerate() {
                package.functions.insert(name.clone(), (index, at));
            }
            for (at, (name, _)) in file.values.iter().enumerate() {
                package.values.insert(name.clone(), (index, at));
            }
        }
        Self {
            module: module.into(),
            files,
            packages,
        }
    }

    /// The checkout's own files.
    pub fn own_files(&self) -> impl Iterator<Item = &File> {
        self.files.iter().filter(|it| it.folder() != UPJET_FOLDER)
    }

    pub fn declared(&self, folder: &str, name: &str) -> Option<(&File, Declared<'_>)> {
        let package = self.packages.get(folder)?;
        if let Some((file, at)) = package.functions.get(name) {
            let file = &self.files[*file];
            return Some((file, Declared::Function(&file.functions[*at].1)));
        }
        let (file, at) = package.values.get(name)?;
        let file = &self.files[*file];
        Some((file, Declared::Value(&file.values[*at].1)))
    }

    /// The folder of an imported package, if it is one that can be read.
    pub fn folder_of<'i>(&self, import: &'i str) -> Option<&'i str> {
        match import.strip_prefix(&self.module) {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => {
                Some(rest.trim_start_matches('/'))
            }
            _ => (is_upjets(import) && import.ends_with("/pkg/config")).then_some(UPJET_FOLDER),
        }
    }

    /// The path of the package that a file calls `name`.
    pub fn import<'f>(&self, file: &'f File, name: &str) -> Option<&'f str> {
        let is_called = |(given, path): &&(Option<String>, String)| {
            let package = self.folder_of(path).and_then(|it| self.packages.get(it));
            match (given, package) {
                (Some(given), _) => given == name,
                (None, Some(package)) => package.name == name,
                (None, None) => last_word(path) == name,
            }
        };
        file.imports.iter().find(is_called).map(|(_, path)| &**path)
    }

    /// The JSON name of a struct's field.
    pub fn json_name(&self, struct_name: &str, field: &str) -> Option<&str> {
        let mut structs = self
            .files
            .iter()
            .filter_map(|it| it.structs.get(struct_name));
        structs.find_map(|tags| tags.get(field)).map(String::as_str)
    }

    /// Whether some struct holds the field of this JSON name by a pointer.
    pub fn is_pointer(&self, json_name: &str) -> bool {
        self.files
            .iter()
            .flat_map(|it| &it.pointers)
            .any(|it| it == json_name)
    }

    /// Every JSON name that some struct gives to a field of this name.
    pub fn json_names<'p>(&'p self, field: &'p str) -> impl Iterator<Item = &'p str> {
        let structs = self.files.iter().flat_map(|it| it.structs.values());
        structs.filter_map(move |tags| tags.get(field).map(String::as_str))
    }
}

pub fn is_upjets(import: &str) -> bool {
    import
        .split('/')
        .any(|word| word == "upjet" || word == "terrajet")
}

/// The name that a package has by convention: its path's last word, without a major version.
pub fn last_word(import: &str) -> &str {
    let is_major = |word: &str| {
        word.strip_prefix('v')
            .is_some_and(|it| it.parse::<u8>().is_ok_and(|it| it > 1))
    };
    let word = import
        .rsplit('/')
        .find(|word| !is_major(word))
        .unwrap_or(import);
    word.split('.').next().unwrap_or(word)
}
