//! Kubernetes' own types, where k8s-openapi's would change a value that a CRD admits.

use k8s_openapi::apimachinery::pkg::apis::meta::v1 as k8s;
use k8s_openapi::apimachinery::pkg::util::intstr;
use serde::{Deserialize, Serialize};

use crate::{DateTime, Object};

/// An integer or a string, such as a port or `25%`. k8s-openapi's holds only 32 bits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum IntOrString {
    /// A plain number.
    Int(i64),
    /// Anything else.
    String(String),
}

/// An amount such as `512Mi` or `8589934592`.
pub type Quantity = IntOrString;

impl Default for IntOrString {
    fn default() -> Self {
        Self::Int(0)
    }
}

impl From<intstr::IntOrString> for IntOrString {
    fn from(value: intstr::IntOrString) -> Self {
        match value {
            intstr::IntOrString::Int(number) => Self::Int(number.into()),
            intstr::IntOrString::String(text) => Self::String(text),
        }
    }
}

impl TryFrom<IntOrString> for intstr::IntOrString {
    type Error = std::num::TryFromIntError;

    fn try_from(value: IntOrString) -> Result<Self, Self::Error> {
        Ok(match value {
            IntOrString::Int(number) => Self::Int(number.try_into()?),
            IntOrString::String(text) => Self::String(text),
        })
    }
}

/// Kubernetes' standard condition. k8s-openapi's rewrites the time in whole UTC seconds.
#[derive(Clone, Debug, Default, PartialEq, Object)]
pub struct MetaCondition {
    /// When `status` last changed.
    #[json = "lastTransitionTime"]
    pub last_transition_time: DateTime,
    /// Details for a person.
    pub message: String,
    /// The `metadata.generation` that the condition describes.
    #[json = "observedGeneration"]
    pub observed_generation: Option<i64>,
    /// The cause, in one word.
    pub reason: String,
    /// `True`, `False` or `Unknown`.
    pub status: String,
    /// The aspect, such as `Ready`.
    #[json = "type"]
    pub type_: String,
}

impl From<k8s::Condition> for MetaCondition {
    fn from(condition: k8s::Condition) -> Self {
        Self {
            last_transition_time: DateTime(format!("{:.0}", condition.last_transition_time.0)),
            message: condition.message,
            observed_generation: condition.observed_generation,
            reason: condition.reason,
            status: condition.status,
            type_: condition.type_,
        }
    }
}

impl TryFrom<MetaCondition> for k8s::Condition {
    type Error = k8s_openapi::jiff::Error;

    fn try_from(condition: MetaCondition) -> Result<Self, Self::Error> {
        Ok(Self {
            last_transition_time: k8s::Time(condition.last_transition_time.0.parse()?),
            message: condition.message,
            observed_generation: condition.observed_generation,
            reason: condition.reason,
            status: condition.status,
            type_: condition.type_,
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_condition_keeps_its_time_as_written_and_converts() {
        let json = json!({
            "lastTransitionTime": "2030-01-02T03:04:05.678+02:00",
            "message": "", "reason": "R", "status": "True", "type": "Ready",
        });
        let condition: MetaCondition = serde_json::from_value(json.clone()).unwrap();
        assert_eq!(json!(condition), json);

        let back = MetaCondition::from(k8s::Condition::try_from(condition).unwrap());
        assert_eq!(back.last_transition_time.0, "2030-01-02T01:04:05Z");
    }

    #[test]
    fn an_integer_past_32_bits_stays_a_number() {
        let large: IntOrString = serde_json::from_value(json!(1_i64 << 40)).unwrap();
        assert_eq!(json!(large), json!(1_i64 << 40));
        assert!(intstr::IntOrString::try_from(large).is_err());
        assert_eq!(
            IntOrString::from(intstr::IntOrString::Int(80)),
            IntOrString::Int(80)
        );
    }
}
