//! What went otherwise than under tofu, and whether `known.yaml` gives a cause for it.

use std::collections::{BTreeMap, BTreeSet};

use e2e::{read, repository};

use crate::bodies::Body;
use crate::servers::Service;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// The body is at fault.
    Tofu,
    /// `provider plan` says what `tofu plan` does.
    Plan,
    /// What is applied is what `provider plan` showed.
    Shown,
    Create,
    Rest,
    Update,
    Adopt,
    Restore,
    Delete,
    /// Another's resource has the name. Terraform has no such step.
    Taken,
}

struct Finding {
    key: String,
    step: Step,
    is_harmful: bool,
}

pub struct Findings {
    service: Service,
    found: Vec<Finding>,
    /// How often each thing was checked.
    counts: BTreeMap<String, usize>,
}

/// The cause by provider, key and step.
type Known = BTreeMap<String, BTreeMap<String, BTreeMap<String, String>>>;

fn known() -> Known {
    serde_yaml::from_str(&read(&repository("tests/conformance/known.yaml"))).unwrap()
}

/// Those with a listed disagreement in a step that tofu has too.
pub fn types_that_disagree() -> BTreeSet<String> {
    let mut types = BTreeSet::new();
    for (provider, bodies) in known() {
        for (key, steps) in bodies {
            let ours_alone = [Step::Taken, Step::Shown].map(Step::name);
            if steps.keys().any(|step| !ours_alone.contains(step)) {
                types.insert(format!("{provider}_{}", key.split('/').next().unwrap()));
            }
        }
    }
    types
}

impl Step {
    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Findings {
    pub fn new(service: Service) -> Self {
        Self {
            service,
            found: Vec::new(),
            counts: BTreeMap::new(),
        }
    }

    pub fn count(&mut self, what: &str, times: usize) {
        *self.counts.entry(what.into()).or_default() += times;
    }

    pub fn absorb(&mut self, other: Self) {
        self.found.extend(other.found);
        for (what, times) in other.counts {
            self.count(&what, times);
        }
    }

    pub fn add(&mut self, key: &str, step: Step, text: String) {
        self.service
            .tell(&format!("  {key}, {}: {text}", step.name()));
        self.found.push(Finding {
            key: key.into(),
            step,
            is_harmful: false,
        });
    }

    /// A write that tofu would not have made. No cause excuses one.
    pub fn add_harm(&mut self, key: &str, step: Step, text: String) {
        self.add(key, step, format!("HARM: {text}"));
        self.found.last_mut().unwrap().is_harmful = true;
    }

    pub fn is_clear(&self, key: &str) -> bool {
        self.found.iter().all(|it| it.key != key)
    }

    /// Prints the score, and demands that the findings in these steps are the listed ones.
    #[track_caller]
    pub fn conclude(&self, bodies: &[Body], steps: &[Step]) {
        let service = self.service;
        let types = |is_wanted: &dyn Fn(&Body) -> bool| {
            let wanted = bodies.iter().filter(|it| is_wanted(it));
            BTreeSet::from_iter(wanted.map(|it| &it.terraform_type)).len()
        };
        let (all, others) = (types(&|_| true), types(&|it| !self.is_clear(&it.key)));
        service.tell(&format!(
            "{} of {all} types hold. {:#?}",
            all - others,
            self.counts
        ));

        let known = known().remove(service.name()).unwrap_or_default();
        let is_listed = |it: &Finding| {
            known
                .get(&it.key)
                .is_some_and(|steps| steps.contains_key(&it.step.name()))
        };
        let unlisted = self
            .found
            .iter()
            .filter(|it| it.is_harmful || !is_listed(it));
        let mut faults =
            Vec::from_iter(unlisted.map(|it| format!("{}, {}", it.key, it.step.name())));
        for body in bodies {
            for step in steps {
                let is_listed = known
                    .get(&body.key)
                    .is_some_and(|it| it.contains_key(&step.name()));
                if is_listed
                    && !self
                        .found
                        .iter()
                        .any(|it| it.key == body.key && it.step == *step)
                {
                    faults.push(format!(
                        "{}, {}: it is listed, and holds",
                        body.key,
                        step.name()
                    ));
                }
            }
        }
        assert!(
            faults.is_empty(),
            "known.yaml does not say:\n{}",
            faults.join("\n")
        );
    }
}
