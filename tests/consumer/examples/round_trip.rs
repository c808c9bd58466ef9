//! Reads objects as JSON lines, and writes each back after a trip through its Rust type.

use std::collections::HashMap;

use provider_apis::support::{Json, Typed, Visitor, serde_json};

type Trip = fn(&str) -> serde_json::Result<String>;

#[derive(Default)]
struct Trips(HashMap<(String, &'static str), Trip>);

impl Visitor for Trips {
    fn typed<K: Typed>(&mut self) {
        let trip: Trip = |line| serde_json::to_string(&serde_json::from_str::<K>(line)?);
        self.0
            .insert((K::api_version(&()).into(), K::info().kind), trip);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut trips = Trips::default();
    provider_apis::visit(&mut trips);
    for line in std::io::stdin().lines() {
        let line = line?;
        let object: Json = serde_json::from_str(&line)?;
        let text = |key: &str| object[key].as_str().unwrap_or_default();
        let trip = trips.0[&(text("apiVersion").into(), text("kind"))];
        println!(
            "{}",
            trip(&line).unwrap_or_else(|error| Json::from(error.to_string()).to_string())
        );
    }
    Ok(())
}
