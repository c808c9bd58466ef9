//! Imported CRDs: a sound one, with a few random keywords and settings put in.

use e2e::Project;
use fastrand::Rng;
use serde_json::{Value, json};

use super::{Judge, assert_none, crd_of, generate, merge, pick, runs};

const KEYWORDS: &str = "[
    {type: null}, {type: string}, {type: object}, {type: array}, {type: ''}, {type: 'null'}, {description: text}, {title: text},
    {description: 1}, {nullable: true}, {nullable: false}, {nullable: 'true'}, {format: int32}, {format: date}, {format: nope},
    {default: 1}, {default: 2.0}, {default: 2.5}, {default: 99999999999}, {default: a}, {default: '3'}, {default: true}, {default: []},
    {default: [a, a]}, {default: [null]}, {default: [{a: 1}]}, {default: {}}, {default: {a: a}}, {default: {a: null}}, {default: {z: {y: 1}}},
    {format: int32, default: 99999999999}, {format: float, default: 1.0e+300}, {format: date, default: 1}, {format: date, default: [a]},
    {default: {apiVersion: v1, kind: A}}, {enum: [a]}, {enum: [1, 2]}, {enum: []}, {enum: a}, {enum: [a], default: b}, {example: {a: 1}},
    {pattern: '^a'}, {pattern: '^(?!a)'}, {minimum: 2}, {maximum: 1.5}, {maximum: '1'}, {maximum: 9223372036854775807, default: 1},
    {minimum: 1, exclusiveMinimum: true, default: 1}, {exclusiveMaximum: 1}, {multipleOf: 2}, {multipleOf: 0.5, default: 1}, {multipleOf: 0},
    {minLength: 2}, {maxLength: -1}, {maxLength: 1.5}, {minItems: 1}, {maxItems: 0}, {uniqueItems: true}, {uniqueItems: false},
    {minProperties: 1}, {maxProperties: 0}, {required: [a]}, {required: true}, {required: [1]}, {externalDocs: {url: a}}, {$ref: a}, {id: a},
    {items: {type: string}}, {items: [{type: string}]}, {properties: {}}, {properties: {kind: {type: integer}}},
    {properties: {apiVersion: {}}}, {properties: {kind: {type: string, default: A}}}, {properties: {metadata: {type: object}}},
    {properties: {metadata: {type: object, description: text}}}, {properties: {metadata: {type: string}}},
    {properties: {metadata: {type: object, required: [name]}}}, {properties: {metadata: {type: object, example: {}}}},
    {properties: {metadata: {type: object, properties: {name: {type: string, maxLength: 9}}}}},
    {properties: {metadata: {type: object, properties: {labels: {type: object}}}}},
    {additionalProperties: true}, {additionalProperties: false}, {additionalProperties: {type: string}},
    {anyOf: [{type: integer}, {type: string}]}, {oneOf: [{type: integer}, {type: string}]}, {anyOf: [{type: string}, {type: integer}]},
    {allOf: [{anyOf: [{type: integer}, {type: string}]}]}, {allOf: [{}, {anyOf: [{type: integer}, {type: string}]}]},
    {oneOf: [{required: [a]}, {required: [b]}]}, {anyOf: [{properties: {z: {minLength: 1}}}]}, {anyOf: [{properties: {a: {items: {}}}}]},
    {anyOf: [{properties: {metadata: {}}}]}, {allOf: [{items: {properties: {z: {}}}}]}, {not: {enum: [a]}}, {not: {nullable: true}},
    {not: {additionalProperties: false}}, {not: {additionalProperties: true}}, {not: {pattern: '('}}, {not: {description: text}}, {not: {default: false}}, {not: {uniqueItems: true}},
    {anyOf: [{x-kubernetes-validations: [{rule: 'true'}]}]}, {anyOf: []}, {anyOf: {}}, {not: {x-kubernetes-list-type: atomic}},
    {x-kubernetes-preserve-unknown-fields: true}, {x-kubernetes-preserve-unknown-fields: false}, {x-kubernetes-int-or-string: true},
    {type: null, x-kubernetes-int-or-string: true}, {type: null, x-kubernetes-preserve-unknown-fields: true},
    {x-kubernetes-embedded-resource: true}, {x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true},
    {x-kubernetes-map-type: atomic}, {x-kubernetes-map-type: granular}, {x-kubernetes-map-type: nope},
    {x-kubernetes-list-type: atomic}, {x-kubernetes-list-type: set}, {x-kubernetes-list-type: map}, {x-kubernetes-list-map-keys: [a]},
    {x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [a], items: {required: [a]}},
    {x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [a, a], items: {required: [a]}},
    {x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [z]},
    {x-kubernetes-validations: [{rule: 'true'}]}, {x-kubernetes-validations: [{rule: ' '}]}, {x-kubernetes-validations: [{rule: \"true ||\\ntrue\"}]},
    {x-kubernetes-validations: [{rule: 'true', message: \"a\\nb\"}]}, {x-kubernetes-validations: [{rule: 'true', reason: Nope}]},
    {x-kubernetes-validations: [{rule: 'true', fieldPath: .a}]}, {x-kubernetes-validations: [{rule: 'true', optionalOldSelf: true}]}]";

const VERSION_SETTINGS: &str = "[
    {subresources: {status: {}}}, {subresources: {status: {}}}, {subresources: {status: true}}, {subresources: {scale: {}}},
    {subresources: {scale: {specReplicasPath: .spec.a, statusReplicasPath: .status.a}}},
    {subresources: {scale: {specReplicasPath: .spec.a, statusReplicasPath: .status.a, labelSelectorPath: .a}}},
    {name: V1}, {served: false}, {served: 'true'}, {storage: false}, {deprecated: true}, {deprecationWarning: text},
    {deprecated: true, deprecationWarning: text}, {deprecated: true, deprecationWarning: ''}, {deprecated: true, deprecationWarning: \"a\\nb\"},
    {additionalPrinterColumns: [{name: A, type: string, jsonPath: .spec.a, priority: 1}]}, {additionalPrinterColumns: [{name: A, type: text, jsonPath: .a}]},
    {additionalPrinterColumns: [{type: date, jsonPath: .a}]}, {additionalPrinterColumns: [{name: A, type: date, jsonPath: a}]},
    {additionalPrinterColumns: [{name: A, type: string, format: name, jsonPath: .a}]}, {additionalPrinterColumns: [{name: A, type: string, JSONPath: .a}]},
    {selectableFields: [{jsonPath: .a}]}, {selectableFields: [{jsonPath: .a.b}]}, {selectableFields: [{jsonPath: .a}, {jsonPath: .a}]},
    {selectableFields: [{jsonPath: .metadata.name}]}, {selectableFields: [{}]}]";

const CRD_SETTINGS: &str = "[
    {metadata: {labels: {a.org/b: c}}}, {metadata: {labels: {a: '{{ .Chart.Name }}'}}}, {metadata: {labels: {a: 1}}}, {metadata: {labels: {a/b/c: ''}}},
    {metadata: {annotations: {A.org/b: any text}}}, {metadata: {annotations: {a b: c}}}, {metadata: {finalizers: [a.org/b]}}, {metadata: {finalizers: [a b]}},
    {metadata: {name: as.x.k8s.io}, spec: {group: x.k8s.io}},
    {metadata: {name: as.x.k8s.io, annotations: {api-approved.kubernetes.io: 'https://example.org/1'}}, spec: {group: x.k8s.io}},
    {metadata: {name: as.x.k8s.io, annotations: {api-approved.kubernetes.io: soon}}, spec: {group: x.k8s.io}},
    {spec: {names: {shortNames: [a1]}}}, {spec: {names: {shortNames: [A]}}}, {spec: {names: {shortNames: a}}}, {spec: {names: {categories: [a_b]}}},
    {spec: {names: {singular: A}}}, {spec: {names: {listKind: A}}}, {spec: {names: {listKind: A b}}}, {spec: {scope: namespaced}},
    {spec: {preserveUnknownFields: false}}, {spec: {conversion: {}}}, {spec: {conversion: {strategy: None}}}, {spec: {conversion: {strategy: Webhook}}},
    {spec: {conversion: {strategy: None, webhook: {conversionReviewVersions: [v1]}}}},
    {spec: {conversion: {strategy: Webhook, webhookClientConfig: {url: 'https://127.0.0.1', caBundle: Cg==}}}}]";

const WEBHOOKS: &str = "[
    {}, {conversionReviewVersions: []}, {conversionReviewVersions: [v2]}, {conversionReviewVersions: [v1, v1]},
    {clientConfig: {caBundle: Cg==}}, {clientConfig: {caBundle: '${CA}'}}, {clientConfig: {url: 'https://127.0.0.1'}},
    {clientConfig: {service: null, url: 'https://127.0.0.1/a'}}, {clientConfig: {service: null, url: 'http://127.0.0.1'}},
    {clientConfig: {service: null, url: 'https://u@127.0.0.1'}}, {clientConfig: {service: {name: ''}}}, {clientConfig: {service: {port: 0}}},
    {clientConfig: {service: {path: /a/b/}}}, {clientConfig: {service: {path: /A}}}, {clientConfig: {service: {path: a}}}]";

fn schema(rng: &mut Rng, depth: u8) -> Value {
    let mut schema = match rng.u8(..if depth < 3 { 7 } else { 3 }) {
        _ if depth == 0 => {
            json!({ "type": "object", "properties": { "a": schema(rng, 1), "b": schema(rng, 2) } })
        }
        0 => json!({ "type": "string" }),
        1 => json!({ "type": "integer" }),
        2 => pick(rng, "[{type: number}, {type: boolean}, {type: object}]"),
        3 | 4 => json!({ "type": "array", "items": schema(rng, depth + 1) }),
        5 => json!({ "type": "object", "additionalProperties": schema(rng, depth + 1) }),
        _ => {
            json!({ "type": "object", "properties": { "a": schema(rng, depth + 1), "b": schema(rng, 3) } })
        }
    };
    if rng.u8(..7) == 0 {
        for _ in 0..rng.u8(1..3) {
            merge(&mut schema, pick(rng, KEYWORDS));
        }
    }
    schema
}

fn crd(rng: &mut Rng) -> Value {
    let mut crd = crd_of(schema(rng, 0));
    match rng.u8(..10) {
        0..3 => merge(&mut crd["spec"]["versions"][0], pick(rng, VERSION_SETTINGS)),
        3 => merge(&mut crd, pick(rng, CRD_SETTINGS)),
        4 => {
            let sound = "{conversionReviewVersions: [v1], clientConfig: {service: {name: a, namespace: b}}}";
            crd["spec"]["conversion"] =
                json!({ "strategy": "Webhook", "webhook": e2e::yaml(sound) });
            merge(
                &mut crd["spec"]["conversion"]["webhook"],
                pick(rng, WEBHOOKS),
            );
        }
        _ => {}
    }
    crd
}

#[test]
#[ignore = "live"]
fn every_imported_crd_that_we_accept_installs() {
    let judge = Judge::start();
    for api_version in ["apiextensions.k8s.io/v1", "apiextensions.k8s.io/v1beta1"] {
        let (mut accepted, mut not_installed, mut only_theirs) = (0, Vec::new(), Vec::new());
        for seed in 0..runs() {
            let mut crd = crd(&mut Rng::with_seed(seed));
            crd["apiVersion"] = api_version.into();
            match generate(&Project::of_crd(&crd.to_string())) {
                Ok(written) => {
                    accepted += 1;
                    if let Err(complaint) = judge.install(&written) {
                        not_installed.push(format!(
                            "seed {seed}: {complaint}\n    {}",
                            crd["spec"]["versions"][0]
                        ));
                    }
                }
                // Today's server cannot judge v1beta1.
                Err(complaint)
                    if api_version.ends_with("v1") && judge.install(&crd.to_string()).is_ok() =>
                {
                    only_theirs.push(format!(
                        "seed {seed}: {complaint}\n    {}",
                        crd["spec"]["versions"][0]
                    ));
                }
                Err(_) => {}
            }
        }
        println!(
            "{api_version}: {} tried, {accepted} accepted, {} of those not installed, {} refused only by us",
            runs(),
            not_installed.len(),
            only_theirs.len()
        );
        assert_none(&not_installed);
        assert!(accepted > runs() / 4);
        // The server overlooks a few defaults of a wrong type, such as a list for a date.
        if only_theirs.len() as u64 > runs() / 100 {
            assert_none(&only_theirs);
        }
    }
}
