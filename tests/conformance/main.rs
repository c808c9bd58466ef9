//! Does an object mean what the same block means to Terraform? Each body in `bodies/` goes through
//! a whole life under tofu, and under a provider generated from unedited drafts.
//! Run this with `tests/conformance/run`.

mod adoption;
mod bodies;
#[allow(dead_code, reason = "the provider's long tests use the rest")]
#[path = "../provider/cloud.rs"]
mod cloud;
mod drafted;
mod findings;
mod life;
mod manifest;
mod oracle;
mod ours;
mod servers;
mod shown;
mod taken;
mod tofu;

use std::collections::BTreeSet;

use servers::Service;

macro_rules! tests_of {
    ($($module:ident: $service:ident),*) => {$(
        mod $module {
            #[test]
            #[ignore = "needs tests/conformance/run"]
            fn life() {
                crate::life::compare(crate::Service::$service);
            }

            #[test]
            #[ignore = "needs tests/conformance/run"]
            fn taken_names() {
                crate::taken::try_all(crate::Service::$service);
            }
        }
    )*};
}

tests_of!(aws: Aws, consul: Consul, kubernetes: Kubernetes, postgresql: Postgresql, tls: Tls, vault: Vault);

fn all_types() -> BTreeSet<String> {
    let bodies = Service::ALL.into_iter().flat_map(bodies::all);
    bodies.map(|body| body.terraform_type).collect()
}

/// Each test above demands that its disagreements are exactly the listed ones. A type that asks for
/// an approval counts as one more.
#[test]
fn nearly_all_of_many_types_agree() {
    let mut excused = findings::types_that_disagree();
    let bodies = Service::ALL.into_iter().flat_map(bodies::all);
    excused.extend(bodies.filter(|it| it.exists).map(|it| it.terraform_type));
    let (all, excused) = (all_types().len(), excused.len());
    assert!(all >= 250 && excused * 50 <= all, "{excused} of {all}");
}

#[test]
fn each_shipped_lookup_has_a_body_that_proves_it() {
    let all = all_types();
    let unproved = Vec::from_iter(taken::shipped().filter(|it| !all.contains(it)));
    assert_eq!(unproved, [""; 0]);
}
