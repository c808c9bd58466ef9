//! A stand-in for upjet: it writes a checkout in the shape that upjet's generator gives, and the
//! objects that upjet's controller leaves. Neither uses any code of the generator under test.

mod checkout;
mod crd;
mod fields;
mod handwritten;
mod objects;
mod postgresql;

pub use checkout::{Checkout, Engine, Kind};
pub use handwritten::Handwritten;
pub use objects::{Left, Published, left_by_upjet};
pub use postgresql::postgresql_checkout;
