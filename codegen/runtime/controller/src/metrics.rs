//! Prometheus metrics, under the names that Crossplane and upjet use. Labels name only kinds.

use std::collections::HashMap;
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

use crate::catalog::{Definition, ManagedKind};

type Labels = Vec<(&'static str, String)>;

const SHORT: [f64; 10] = [0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0, 120.0, 600.0];
const LONG: [f64; 11] = [
    1.0, 5.0, 10.0, 15.0, 30.0, 60.0, 120.0, 300.0, 600.0, 1800.0, 3600.0,
];

/// A histogram of seconds.
pub struct Timer(Family<Labels, Histogram>);

pub struct Metrics {
    pub first_reconcile: Timer,
    pub first_readiness: Timer,
    pub deletion: Timer,
    pub drift: Timer,
    pub delay: Timer,
    pub processes: Gauge,
    calls: Timer,
    reconciles: Family<Labels, Counter>,
}

/// The objects of one kind.
#[derive(Clone, Copy, Default)]
pub struct Count {
    pub exists: i64,
    pub ready: i64,
    pub synced: i64,
}

/// By the key of each kind that has objects.
pub type Counts = HashMap<(&'static str, &'static str), Count>;

impl Default for Metrics {
    fn default() -> Self {
        let short = || Timer(Family::new_with_constructor(|| Histogram::new(SHORT)));
        let long = || Timer(Family::new_with_constructor(|| Histogram::new(LONG)));
        Self {
            first_reconcile: short(),
            first_readiness: long(),
            deletion: long(),
            drift: long(),
            delay: short(),
            processes: Gauge::default(),
            calls: short(),
            reconciles: Family::default(),
        }
    }
}

impl Timer {
    pub fn observe(&self, kind: &Definition, time: Duration) {
        self.0.get_or_create(&gvk(kind)).observe(time.as_secs_f64());
    }
}

impl Metrics {
    pub fn count_call(&self, operation: &str, time: Duration) {
        let labels = vec![("operation", operation.into())];
        self.calls
            .0
            .get_or_create(&labels)
            .observe(time.as_secs_f64());
    }

    pub fn count_reconcile(&self, kind: &Definition, result: &str) {
        let controller = format!("managed/{}.{}", kind.kind.to_lowercase(), kind.group);
        let labels = vec![("controller", controller), ("result", result.into())];
        self.reconciles.get_or_create(&labels).inc();
    }

    /// The reply to a scrape.
    pub fn text(&self, kinds: &[&ManagedKind], counts: &Counts) -> String {
        let mut registry = Registry::default();
        let managed = registry.sub_registry_with_prefix("crossplane_managed_resource");
        count_objects(kinds, counts, managed);
        let time = |registry: &mut Registry, name: &str, help: &str, timer: &Timer| {
            registry.register(name, help, timer.0.clone());
        };
        time(
            managed,
            "first_time_to_reconcile_seconds",
            "From creation to the first reconcile",
            &self.first_reconcile,
        );
        time(
            managed,
            "first_time_to_readiness_seconds",
            "From creation to Ready",
            &self.first_readiness,
        );
        time(
            managed,
            "deletion_seconds",
            "From deletion to release",
            &self.deletion,
        );
        time(
            managed,
            "drift_seconds",
            "From the last clean check to an update",
            &self.drift,
        );

        let upjet = registry.sub_registry_with_prefix("upjet");
        time(
            upjet,
            "resource_ttr",
            "From creation to Ready",
            &self.first_readiness,
        );
        time(
            upjet,
            "resource_reconcile_delay_seconds",
            "How late a poll was",
            &self.delay,
        );
        time(
            upjet,
            "resource_ext_api_duration",
            "Calls to the provider",
            &self.calls,
        );
        let processes = Family::<Labels, Gauge>::default();

        processes
            .get_or_create(&vec![("type", "provider".into())])
            .set(self.processes.get());
        upjet.register(
            "terraform_running_processes",
            "Provider processes",
            processes,
        );

        registry.register(
            "controller_runtime_reconcile",
            "Reconciles",
            self.reconciles.clone(),
        );
        let mut text = String::new();
        _ = prometheus_client::encoding::text::encode(&mut text, &registry);
        text
    }
}

fn count_objects(kinds: &[&ManagedKind], counts: &Counts, registry: &mut Registry) {
    let [exists, ready, synced] = [(); 3].map(|()| Family::<Labels, Gauge>::default());

    for kind in kinds {
        let labels = gvk(&kind.definition);
        let count = counts
            .get(&kind.definition.key())
            .copied()
            .unwrap_or_default();
        exists.get_or_create(&labels).set(count.exists);
        ready.get_or_create(&labels).set(count.ready);
        synced.get_or_create(&labels).set(count.synced);
    }
    registry.register("exists", "Objects", exists);
    registry.register("ready", "Objects that are Ready", ready);
    registry.register("synced", "Objects that are Synced", synced);
}

fn gvk(kind: &Definition) -> Labels {
    vec![("gvk", format!("{}, Kind={}", kind.api_version(), kind.kind))]
}
