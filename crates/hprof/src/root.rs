//! The sub-records that say why the collector keeps an object.

use serde::{Deserialize, Serialize};

use crate::value::{Id, IdSize, read_u32};

/// In order of how much each says about its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum RootKind {
    Thread,
    StickyClass,
    JavaFrame,
    JniLocal,
    NativeStack,
    ThreadBlock,
    JniGlobal,
    Monitor,
    JniMonitor,
    Debugger,
    Finalizing,
    ReferenceCleanup,
    InternedString,
    VmInternal,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Root {
    pub object: Id,
    pub kind: RootKind,
    /// The serial number of the thread that it is, or belongs to.
    pub thread: Option<u32>,
    /// A thread's trace, or a local's frame counted from the innermost.
    pub place: Option<u32>,
}

impl Root {
    /// The kind, and the length of the whole sub-record.
    pub(crate) fn layout(tag: u8, id_size: IdSize) -> Option<(RootKind, u64)> {
        let id = id_size.bytes() as u64;
        let (kind, extra) = match tag {
            0xFF => (RootKind::Unknown, 0),
            0x01 => (RootKind::JniGlobal, id),
            0x02 => (RootKind::JniLocal, 8),
            0x03 => (RootKind::JavaFrame, 8),
            0x04 => (RootKind::NativeStack, 4),
            0x05 => (RootKind::StickyClass, 0),
            0x06 => (RootKind::ThreadBlock, 4),
            0x07 => (RootKind::Monitor, 0),
            0x08 => (RootKind::Thread, 8),
            // Android's ids have four bytes on every device.
            _ if id_size == IdSize::Eight => return None,
            0x89 => (RootKind::InternedString, 0),
            0x8A => (RootKind::Finalizing, 0),
            0x8B => (RootKind::Debugger, 0),
            0x8C => (RootKind::ReferenceCleanup, 0),
            0x8D => (RootKind::VmInternal, 0),
            0x8E => (RootKind::JniMonitor, 8),
            _ => return None,
        };
        Some((kind, 1 + id + extra))
    }

    pub(crate) fn decode(bytes: &[u8], id_size: IdSize) -> Option<Root> {
        let (kind, length) = Root::layout(*bytes.first()?, id_size)?;
        let bytes = bytes.get(..length as usize)?;
        let number = |at| read_u32(bytes, 1 + id_size.bytes() + at).filter(|_| kind != RootKind::JniGlobal);
        Some(Root { object: id_size.read(bytes, 1)?, kind, thread: number(0), place: number(4) })
    }
}
