//! Converts any type that serde knows.

mod deserialize;
mod serialize;

use std::fmt;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, FromScript, Incoming, IntoScript, Outgoing, Packer, Result};

/// Makes a serde type an argument, a result or a global.
///
/// A struct or a map is a map, a sequence or a tuple is a list, and `None` and `()` are null. A variant is its name, or a map from
/// that to its contents. An error names the field at fault. Data nested more than 128 deep is an error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Serde<T>(pub T);

impl<T: Serialize> IntoScript for Serde<T> {
    fn to_script<'v>(&self, packer: &mut Packer<'_, 'v>) -> Result<Outgoing<'v>> {
        serde_path_to_error::serialize(&self.0, serialize::Serializer(Packer(packer.0))).map_err(at_path)
    }
}

impl<T: DeserializeOwned> FromScript for Serde<T> {
    fn from_script(value: Incoming) -> Result<Self> {
        serde_path_to_error::deserialize(deserialize::Held::Value(value)).map(Self).map_err(at_path)
    }
}

fn at_path(error: serde_path_to_error::Error<Failure>) -> Error {
    let (path, Failure(error)) = (error.path().clone(), error.into_inner());
    if path.iter().len() == 0 { error } else { error.within(format_args!("`{path}`")) }
}

/// An error in serde's terms, which keeps its kind.
#[derive(Debug)]
pub struct Failure(Error);

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Failure {}

impl serde::de::Error for Failure {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Error::new(message.to_string()))
    }
}

impl serde::ser::Error for Failure {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Error::new(message.to_string()))
    }
}
