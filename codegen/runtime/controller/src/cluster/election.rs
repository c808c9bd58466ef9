//! Leader election on a Lease. Only this process's own clock is ever read to judge it.

use std::sync::Mutex;
use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value as Json, json};
use tokio::time::{Instant, sleep, timeout_at};

use super::{Address, Api, ApiError, text_at, version_of};
use crate::lock;

const LONGEST_PAUSE: Duration = Duration::from_secs(2);

pub struct Election {
    api: Api,
    lease: Address,
    identity: String,
    duration: Duration,
    /// Until when this process may act as the leader.
    deadline: Mutex<Instant>,
}

/// The version of another holder's Lease, and when it was first seen.
type Sighting = Option<(String, Instant)>;

impl Election {
    pub fn new(api: Api, lease: Address, duration: Duration) -> Self {
        let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "provider".into());
        Self {
            api,
            lease,
            identity: format!("{host}_{}", crate::digest::unique()),
            duration,
            deadline: Mutex::new(Instant::now()),
        }
    }

    pub fn is_held(&self) -> bool {
        Instant::now() < *lock(&self.deadline)
    }

    /// Returns once this process leads.
    pub async fn win(&self) {
        tracing::info!(lease = %self.lease, "waiting to lead");
        let mut sighting = None;
        loop {
            match self.try_to_hold(&mut sighting).await {
                Ok(true) => return tracing::info!(identity = self.identity, "leading"),
                Ok(false) | Err(ApiError::Conflict(_)) => {}
                Err(error) => tracing::warn!(%error, "cannot take the Lease"),
            }
            sleep((self.duration / 6).min(LONGEST_PAUSE)).await;
        }
    }

    /// Renews the Lease, and returns once it is lost.
    pub async fn keep(&self) {
        let mut pause = self.duration / 6;
        loop {
            sleep(pause).await;
            let deadline = *lock(&self.deadline);
            pause = match timeout_at(deadline, self.try_to_hold(&mut None)).await {
                Ok(Ok(true)) => self.duration / 6,
                Ok(Err(error)) if self.is_held() => {
                    tracing::warn!(%error, "cannot renew the Lease");
                    (self.duration / 30).min(LONGEST_PAUSE)
                }
                Ok(Ok(false) | Err(_)) | Err(_) => break,
            };
        }
        *lock(&self.deadline) = Instant::now();
    }

    /// Lets the next replica lead at once.
    pub async fn resign(&self) {
        if let Ok(Some(mut lease)) = self.api.get(&self.lease).await
            && lease["spec"]["holderIdentity"] == *self.identity
        {
            lease["spec"]["holderIdentity"] = "".into();
            _ = self.api.replace(&self.lease, &lease).await;
        }
    }

    async fn try_to_hold(&self, sighting: &mut Sighting) -> Result<bool, ApiError> {
        let started = Instant::now();
        match self.api.get(&self.lease).await? {
            Some(lease) if self.is_taken(&lease, sighting) => return Ok(false),
            Some(lease) => self.api.replace(&self.lease, &self.ours(lease)).await?,
            None => {
                self.api
                    .create(&self.lease, &self.ours(self.lease.blank()))
                    .await?
            }
        };
        // The rest of the time lets work end before another replica starts.
        *lock(&self.deadline) = started + self.duration * 5 / 6;
        Ok(true)
    }

    fn is_taken(&self, lease: &Json, sighting: &mut Sighting) -> bool {
        if text_at(lease, "/spec/holderIdentity").is_none_or(|holder| holder == self.identity) {
            return false;
        }
        let version = version_of(lease);
        sighting.take_if(|(seen, _)| seen != version);
        let (_, since) = sighting.get_or_insert_with(|| (version.into(), Instant::now()));
        let seconds = lease["spec"]["leaseDurationSeconds"].as_u64();
        since.elapsed() < seconds.map_or(self.duration, Duration::from_secs)
    }

    fn ours(&self, mut lease: Json) -> Json {
        let now = json!(format!("{:.6}", Timestamp::now()));
        let spec = &mut lease["spec"];
        if spec["holderIdentity"] != *self.identity {
            let transitions = spec["leaseTransitions"].as_i64();
            spec["leaseTransitions"] = transitions.map_or(0, |count| count + 1).into();
            spec["holderIdentity"] = self.identity.as_str().into();
            spec["acquireTime"] = now.clone();
        }
        spec["leaseDurationSeconds"] = (self.duration.as_secs_f64().ceil() as u64).into();
        spec["renewTime"] = now;
        lease
    }
}
