//! A client for Terraform's plugin protocol, versions 5 and 6.
//!
//! [`Binary::find`] locates a provider, [`Provider::start`] runs it, and the provider's methods are
//! the protocol's calls. The process ends when the [`Provider`] is dropped, or this program dies.

// These sources are also mounted as a module, so they name each other through `super` alone.
mod binary;
mod diagnostic;
mod error;
mod identity;
mod json;
mod layout;
mod msgpack;
mod number;
mod process;
mod provider;
mod replies;
mod request;
mod resource;
mod sandbox;
mod schema;
mod transport;
mod types;
mod value;
mod version;
mod wire;
mod wire_schema;

pub use binary::{Binary, FindError};
pub use diagnostic::{Diagnostic, Path, Severity, Step};
pub use error::{Error, StartError, ValueError};
pub use identity::Identity;
pub use json::JsonForm;
pub use number::Number;
pub use process::{Environment, Launch};
pub use provider::Provider;
pub use resource::{Applied, Change, Instance, Plan};
pub use sandbox::Sandbox;
pub use schema::{
    Attribute, Block, Capabilities, Description, Function, IdentityAttribute, IdentitySchema,
    Nested, Nesting, Parameter, Presence, ProviderSchema, Resource, Schema,
};
pub use transport::Protocol;
pub use types::Type;
pub use value::Value;
