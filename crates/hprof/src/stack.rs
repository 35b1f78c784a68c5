//! The records that make up a thread's stack.

use serde::{Deserialize, Serialize};

use crate::value::{Id, IdSize, read_u32};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Frame {
    /// A symbol, as is `file`.
    pub method: Id,
    pub file: Id,
    pub class_serial: u32,
    /// -3 in a native method; otherwise not above 0 if unknown.
    pub line: i32,
}

impl Frame {
    /// The frame, with its id.
    pub(crate) fn decode(body: &[u8], id_size: IdSize) -> Option<(Id, Frame)> {
        let id = |number| id_size.read(body, number * id_size.bytes());
        let number = |at| read_u32(body, 4 * id_size.bytes() + at);
        Some((
            id(0)?,
            Frame { method: id(1)?, file: id(3)?, class_serial: number(0)?, line: number(4)? as i32 },
        ))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trace {
    pub serial: u32,
    /// The innermost first.
    pub frames: Vec<Id>,
}

impl Trace {
    /// Room for a million frames. A longer record is skipped.
    pub(crate) const MOST_BYTES: usize = 8 << 20;

    pub(crate) fn decode(body: &[u8], id_size: IdSize) -> Option<Trace> {
        let frames = body.get(12..)?.chunks(id_size.bytes()).filter_map(|id| id_size.read(id, 0));
        Some(Trace { serial: read_u32(body, 0)?, frames: frames.collect() })
    }
}
