//! Unedited drafts from creation to deletion, and the quiet in between.

use e2e::assert_contains;
use e2e::running::{Object, becomes};
use serde_json::json;

use super::{Running, spec, thing, with};

#[test]
#[ignore = "needs tests/with-tools"]
fn a_draft_creates_updates_repairs_and_deletes() {
    let running = Running::shared();
    let (space, postgres) = (running.stage.space("postgresql"), &running.postgres);
    let password = space.set_secret("password", "M4RKER-first");
    let fields = json!({ "name": "app", "login": true, "connectionLimit": 3, "passwordSecretRef": password });
    let role = space.create("postgresql_role", "role", spec(fields));
    let object = role.ready();
    assert_eq!(role.external_name(), "app");
    assert_eq!(object["status"]["atProvider"]["connectionLimit"], 3);
    assert_eq!(object["metadata"]["generation"], 1);
    postgres.sql_as("app", "M4RKER-first", "select 1").unwrap();

    role.set(json!({ "connectionLimit": 4 })).ready();
    assert_eq!(postgres.role("app", "rolconnlimit"), "4");
    space.set_secret("password", "M4RKER-second");
    becomes(
        || postgres.sql_as("app", "M4RKER-second", "select 1").is_ok(),
        true,
    );

    // Drift is repaired in what the spec states and in what it leaves out.
    postgres.sql("alter role app connection limit 9 createdb");
    role.polls(1);
    becomes(|| postgres.role("app", "rolconnlimit, rolcreatedb"), "4|f");
    postgres.sql("drop role app");
    becomes(|| postgres.role("app", "rolconnlimit"), "4");
    role.ready();
    assert_contains(
        &role.events().join(" "),
        &["CreatedExternalResource", "UpdatedExternalResource"],
    );

    assert_eq!(role.get()["metadata"]["generation"], 2);
    let record = role.record();
    role.delete().gone();
    assert_eq!(
        (postgres.role("app", "1").as_str(), record.exists()),
        ("", false)
    );
}

#[test]
#[ignore = "needs tests/with-tools"]
fn so_does_a_provider_of_protocol_6() {
    let running = Running::shared();
    let (space, things) = (running.stage.space("protocol-6"), &running.things);
    let colour = |name| {
        things
            .named(name)
            .first()
            .map(|it| it["colour"].clone())
            .unwrap_or_default()
    };
    let object = space.create(
        "restapi_object",
        "a",
        thing(json!({ "name": "six", "colour": "red ${x}" })),
    );
    object.ready();
    let id = object.external_name();
    assert_eq!(
        things.named("six"),
        [json!({ "id": id, "name": "six", "colour": "red ${x}" })]
    );
    object
        .set(json!({ "data": r#"{"name":"six","colour":"blue"}"# }))
        .ready();
    assert_eq!(colour("six"), "blue");

    // The provider sees a changed thing only without this switch, and a missing one only with it.
    let strict = json!({ "ignoreServerAdditions": false, "ignoreChangesTo": ["id"] });
    object.set(strict).ready();
    things.put(json!({ "id": id, "name": "six", "colour": "green" }));
    object.polls(1);
    becomes(|| colour("six"), "blue");
    let lenient = json!({ "ignoreServerAdditions": true, "ignoreChangesTo": null });
    object.set(lenient).ready();
    things.remove(&id);
    becomes(
        || ![id.as_str(), ""].contains(&object.external_name().as_str()),
        true,
    );
    object.ready();
    assert_eq!(things.named("six").len(), 1);

    things.put(json!({ "id": "old", "name": "older", "colour": "grey" }));
    let adopted = space.adopt(
        "restapi_object",
        "b",
        "/things/old",
        thing(json!({ "name": "older", "colour": "white" })),
    );
    adopted.ready();
    assert_eq!(
        (colour("older"), things.count("POST", "older")),
        (json!("white"), 0)
    );
    for object in [object, adopted] {
        object.delete().gone();
    }
    assert_eq!(things.named("six").len() + things.named("older").len(), 0);
}

#[test]
#[ignore = "needs tests/with-tools"]
fn references_wait_for_their_targets_and_follow_an_edit() {
    let running = Running::shared();
    let (space, postgres) = (running.stage.space("references"), &running.postgres);
    let member = space.create(
        "named:Role",
        "member",
        spec(json!({ "rolesRefs": [{ "name": "readers" }] })),
    );
    member.fails_with(&["`readers` does not exist"]);
    let groups =
        ["readers", "writers"].map(|name| space.create("named:Role", name, spec(json!({}))));
    member.ready();
    let memberships = || {
        postgres.sql("select string_agg(roleid::regrole::text, ',' order by roleid::regrole::text) from pg_auth_members where member = 'member'::regrole")
    };
    assert_eq!(memberships(), "readers");
    groups.iter().for_each(|group| _ = group.ready());
    member.set(json!({ "rolesRefs": [{ "name": "readers" }, { "name": "writers" }] }));
    becomes(memberships, "readers,writers");

    let database = space.create(
        "named:Database",
        "owned",
        spec(json!({ "ownerRef": { "name": "readers" } })),
    );
    database.ready();
    database.set(json!({ "ownerRef": { "name": "writers" } }));
    becomes(|| postgres.database("owned", "datdba::regrole"), "writers");
    for object in [database, member].iter().chain(&groups) {
        object.delete().gone();
    }
}

#[test]
#[ignore = "needs tests/with-tools"]
fn nothing_is_written_at_rest() {
    let running = Running::start("");
    let (space, gateway) = (running.stage.space("rest"), &running.stage.gateway);
    let fields = json!({ "login": true, "passwordSecretRef": space.set_secret("password", "M4RKER-at-rest") });
    let published = |spec, name| with(spec, "writeConnectionSecretToRef", json!({ "name": name }));
    let objects = [
        space.create("named:Role", "resting", published(spec(fields), "role")),
        space.create(
            "random_password",
            "resting",
            published(spec(json!({ "length": 20 })), "random"),
        ),
        space.create(
            "restapi_object",
            "resting",
            thing(json!({ "name": "resting" })),
        ),
    ];
    for object in &objects {
        object.ready();
    }
    for provider in ["named", "random", "restapi"] {
        let configs = running
            .stage
            .generated
            .kind(&format!("{provider}:ClusterProviderConfig"))
            .path_of_all();
        becomes(
            || running.stage.api.items(&configs)[0]["status"]["users"].clone(),
            1,
        );
    }
    // One pass creates and observes. None of its writes caused another.
    assert_eq!(objects.each_ref().map(Object::reads), [1; 3]);
    let (role, secret) = (objects[0].get(), space.secret("role"));
    assert_eq!(
        role["metadata"]["annotations"]["crossplane.io/external-name"],
        "resting"
    );
    assert_eq!(
        secret.entry("url"),
        format!(
            "postgres://resting:M4RKER-at-rest@127.0.0.1:{}",
            running.postgres.port
        )
    );
    assert_eq!(
        secret.get()["metadata"]["ownerReferences"][0]["uid"],
        role["metadata"]["uid"]
    );

    let earlier = gateway.writes().len();
    let writes = || {
        let own = gateway
            .writes()
            .into_iter()
            .skip(earlier)
            .filter(|it| !it.contains("providerconfigs/"));
        (
            own.collect::<Vec<_>>(),
            running.things.writes(),
            running
                .postgres
                .sql("select xmin from pg_authid where rolname = 'resting'"),
        )
    };
    let before = writes();
    objects.iter().for_each(|object| _ = object.polls(3));
    assert_eq!(writes(), before);
    let ready =
        r#"crossplane_managed_resource_ready{gvk="named.example.org/v1beta1, Kind=Role"} 1"#;
    assert_contains(
        &running.replica.metrics(),
        &[ready, "first_time_to_readiness_seconds_count"],
    );
}
