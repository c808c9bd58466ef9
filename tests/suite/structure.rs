//! Each manifest of a run-time crate agrees with its template.

use e2e::{read, repository};
use toml::{Table, Value};

/// The dependencies of a manifest or its template. Only the place of a sibling may differ.
fn dependencies(manifest: &str) -> Table {
    let (_, section) = manifest.split_once("\n[dependencies]\n").unwrap();
    let mut table: Table = section.split("\n[").next().unwrap().parse().unwrap();
    for (_, dependency) in table.iter_mut() {
        if let Value::Table(keys) = dependency
            && keys.contains_key("path")
        {
            keys.retain(|key, _| !["path", "package", "version"].contains(&key));
        }
    }
    table
}

#[test]
fn each_run_time_crate_has_the_dependencies_of_its_template() {
    let mut compared = Vec::new();
    for entry in repository("codegen/crates").read_dir().unwrap().flatten() {
        let name = entry.file_name().into_string().unwrap();
        let template = repository(&format!("templates/{name}.toml.hbs"));
        if template.exists() {
            let own = dependencies(&read(&entry.path().join("Cargo.toml")));
            assert_eq!(own, dependencies(&read(&template)), "{name}");
            compared.push(name);
        }
    }
    assert!(compared.contains(&"support".into()) && compared.contains(&"derive".into()));
}
