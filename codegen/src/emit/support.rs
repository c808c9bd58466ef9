//! The support crate's sources, which every output gets a copy of so that it builds anywhere.

macro_rules! sources {
    ($($path:literal,)*) => {
        pub const SOURCES: &[(&str, &str)] = &[$(($path, include_str!(concat!("../../support/", $path)))),*];
    };
}

sources! {
    "derive/src/enums.rs",
    "derive/src/lib.rs",
    "derive/src/object.rs",
    "derive/src/resource.rs",
    "src/client.rs",
    "src/crossplane.rs",
    "src/glue/cluster.rs",
    "src/glue/configure.rs",
    "src/glue/connection.rs",
    "src/glue/descriptor.rs",
    "src/glue/error.rs",
    "src/glue/identity.rs",
    "src/glue/inputs.rs",
    "src/glue/late_init.rs",
    "src/glue/merge.rs",
    "src/glue/mod.rs",
    "src/glue/nesting.rs",
    "src/glue/policy.rs",
    "src/glue/rebuild.rs",
    "src/glue/recipe.rs",
    "src/glue/resolve/lookup.rs",
    "src/glue/resolve/mod.rs",
    "src/glue/scalar.rs",
    "src/glue/state.rs",
    "src/glue/subject.rs",
    "src/glue/template/capture.rs",
    "src/glue/template/mod.rs",
    "src/glue/template/parse.rs",
    "src/glue/validate.rs",
    "src/kind.rs",
    "src/lib.rs",
    "src/managed.rs",
    "src/reflect/containers.rs",
    "src/reflect/leaves.rs",
    "src/reflect/mod.rs",
    "src/reflect/read.rs",
    "src/reflect/write.rs",
    "src/values.rs",
}
