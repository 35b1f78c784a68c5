//! The bytes before the first record.

use crate::value::{IdSize, read, read_u32};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub id_size: IdSize,
    pub epoch_millis: u64,
    /// A converted Android dump does not say so here.
    pub is_android: bool,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum HeaderError {
    #[error("The dump ends inside its header, so it holds nothing. Was the disk full?")]
    Cut,
    #[error("The header names an HPROF version other than 1.0.1, 1.0.2 and 1.0.3.")]
    Version,
    #[error("The header gives identifiers {0} bytes, not 4 or 8. Was the file copied as text?")]
    IdSize(u32),
}

impl Header {
    pub const BYTES: usize = 31;

    pub fn decode(bytes: &[u8]) -> Result<Header, HeaderError> {
        let (id_size, time) = read_u32(bytes, 19).zip(read(bytes, 23)).ok_or(HeaderError::Cut)?;
        let is_android = match &bytes[..19] {
            b"JAVA PROFILE 1.0.1\0" | b"JAVA PROFILE 1.0.2\0" => false,
            b"JAVA PROFILE 1.0.3\0" => true,
            _ => return Err(HeaderError::Version),
        };
        let id_size = match id_size {
            4 => IdSize::Four,
            8 => IdSize::Eight,
            other => return Err(HeaderError::IdSize(other)),
        };
        Ok(Header { id_size, epoch_millis: u64::from_be_bytes(time), is_android })
    }
}
