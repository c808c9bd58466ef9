//! A real API server admits what conversion gives, under each version's CEL rules too.

use e2e::api_server::ApiServer;
use e2e::{round_trip, upgrade};

#[test]
#[ignore = "live"]
fn a_kind_with_a_frozen_version_installs_and_each_version_admits_the_others_objects() {
    let (server, project) = (ApiServer::start(), upgrade::frozen());
    server.install(&project.path("out"));
    let kind = e2e::kinds(&project.path("mappings")).remove(0);
    let admitted = round_trip::check_on_server(&server, &kind, &round_trip::check(&kind, 0..100));
    println!("{admitted} objects, and what each was converted to, were admitted");
    assert!(admitted > 50);
}
