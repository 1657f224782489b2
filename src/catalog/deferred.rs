//! A part of the catalog that stays encoded until it is used. Most runs need few of these parts, and
//! decoding them all would be most of the time that a search takes.

use std::fmt;
use std::ops::Deref;
use std::sync::OnceLock;

use bitcode::{Decode, DecodeOwned, Encode};
use serde::{Deserialize, Deserializer};

use super::DEFERRED;

/// It dereferences to `T`.
#[derive(Encode, Decode)]
pub struct Deferred<T> {
    /// Where it lies in `DEFERRED`.
    span: (u32, u32),
    #[bitcode(skip, bound_type = "OnceLock<Box<T>>")]
    value: OnceLock<Box<T>>,
}

impl<T: Encode + DecodeOwned> Deferred<T> {
    /// Appends the value to `encoded`, which the program then embeds as `DEFERRED`.
    #[allow(dead_code, reason = "only the build script stores")]
    pub fn store(&mut self, encoded: &mut Vec<u8>) {
        let start = encoded.len();
        encoded.extend(bitcode::encode(&**self));
        self.span = (start as u32, encoded.len() as u32);
    }
}

impl<T: DecodeOwned> Deref for Deferred<T> {
    type Target = T;

    fn deref(&self) -> &T {
        let (start, end) = self.span;
        self.value
            .get_or_init(|| Box::new(decode(&DEFERRED[start as usize..end as usize])))
    }
}

#[expect(
    clippy::expect_used,
    reason = "the build script encoded these very types"
)]
pub(super) fn decode<T: DecodeOwned>(bytes: &[u8]) -> T {
    bitcode::decode(bytes).expect("embedded data decodes")
}

impl<T> From<T> for Deferred<T> {
    fn from(value: T) -> Self {
        Self {
            span: (0, 0),
            value: Box::new(value).into(),
        }
    }
}

impl<T: Default> Default for Deferred<T> {
    fn default() -> Self {
        T::default().into()
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Deferred<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer).map(Self::from)
    }
}

impl<T: DecodeOwned + fmt::Debug> fmt::Debug for Deferred<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl<T: DecodeOwned + PartialEq> PartialEq for Deferred<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}
