//! serde's traits, for the one tangent that is the runtime's own and that users can hold.

use super::ErrorTangent;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// As `()`, since an entry point gives none but the zero.
impl Serialize for ErrorTangent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_unit()
    }
}

impl<'de> Deserialize<'de> for ErrorTangent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <()>::deserialize(deserializer).map(|()| ErrorTangent::default())
    }
}
