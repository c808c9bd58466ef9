//! What the writers of all files share.

use super::header::FileHeader;
use super::templates::Templates;
use crate::model::Api;

pub(super) struct Emitter<'a> {
    pub(super) api: &'a Api,
    pub(super) templates: &'a Templates,
    pub(super) header: FileHeader,
}
