//! Tells files apart by their first bytes, since dumps get renamed.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Hprof,
    Gzip,
    Zstd,
    Zip,
    Tar,
    Jfr,
    PerfData,
    /// The readers of text formats tell these apart.
    Text,
    Foreign(Foreign),
}

/// A file that no reader takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Foreign {
    Empty,
    TextHprof,
    /// A dump that went through a tool which took it for text.
    RecodedHprof,
    Phd,
    Javacore,
    V8Snapshot,
    ElfCore,
    Perfetto,
    OldJfr,
    WebPage,
    SavedAnalysis,
    /// An archive or compression format, by its usual name.
    Archive(&'static str),
    Unknown,
}

/// Decodes UTF-8, or whichever encoding a byte order mark names.
fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

impl Kind {
    /// How much of a file [`Kind::of`] wants to see.
    pub(crate) const HEAD_BYTES: usize = 64 << 10;

    pub(crate) fn of(head: &[u8]) -> Kind {
        const HPROF: &[u8] = b"JAVA PROFILE ";
        Kind::Foreign(match head {
            [] => Foreign::Empty,
            [0x1F, 0x8B, ..] => return Kind::Gzip,
            // It starts with a file's name, which may look like anything.
            _ if matches!(head.get(257..265), Some(b"ustar\x0000" | b"ustar  \0")) => return Kind::Tar,
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => return Kind::Zip,
            _ if head.starts_with(HPROF) && head.get(18) == Some(&b',') => Foreign::TextHprof,
            _ if head.starts_with(HPROF) || HPROF.starts_with(head) => return Kind::Hprof,
            _ if head.starts_with(b"\0\x12portable heap dump") => Foreign::Phd,
            _ if head.starts_with(b"heapglass index ") => Foreign::SavedAnalysis,
            [b'F', b'L', b'R', 0, 0, 0, ..] => Foreign::OldJfr,
            [b'F', b'L', b'R', 0, ..] => return Kind::Jfr,
            [0xCA, 0xFE, 0xC0, 0xC0, ..] => return Kind::PerfData,
            [0x7F, b'E', b'L', b'F', ..] if matches!(head.get(16..18), Some([4, 0] | [0, 4])) => {
                Foreign::ElfCore
            }
            // The second is a frame to be skipped, which `pzstd` starts with.
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => return Kind::Zstd,
            [0xFD, b'7', b'z', b'X', b'Z', 0, ..] => Foreign::Archive("xz"),
            [b'7', b'z', 0xBC, 0xAF, ..] => Foreign::Archive("7z"),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Foreign::Archive("bzip2"),
            [0x04, 0x22, 0x4D, 0x18, ..] => Foreign::Archive("LZ4"),
            [b'R', b'a', b'r', b'!', 0x1A, ..] => Foreign::Archive("RAR"),
            _ => return Kind::of_text(head),
        })
    }

    fn of_text(head: &[u8]) -> Kind {
        let text = decode_text(head);
        let controls = text.bytes().filter(|byte| matches!(byte, 0..=8 | 14..=26 | 28..=31)).count();
        let first_line = text.trim_start().lines().next().unwrap_or_default();
        Kind::Foreign(match first_line {
            _ if text.starts_with("JAVA PROFILE 1.0.") => Foreign::RecodedHprof,
            _ if controls > 0 && is_perfetto(head) => Foreign::Perfetto,
            line if ["<!doctype html", "<html"]
                .iter()
                .any(|start| line.to_ascii_lowercase().starts_with(start)) =>
            {
                Foreign::WebPage
            }
            line if line.starts_with("0SECTION") => Foreign::Javacore,
            line if line.starts_with('{') && text.contains("\"node_fields\"") => Foreign::V8Snapshot,
            _ if controls * 100 > text.len() => Foreign::Unknown,
            _ => return Kind::Text,
        })
    }
}

/// A trace has no magic number: it is a run of packets, each `0A` and a varint length.
fn is_perfetto(head: &[u8]) -> bool {
    let mut rest = head;
    let mut packets = 0;
    while let [0x0A, packet @ ..] = rest {
        let Some(last) = packet.iter().take(4).position(|byte| byte & 0x80 == 0) else { break };
        let length = packet[..=last].iter().rev().fold(0, |sum, byte| sum << 7 | usize::from(byte & 0x7F));
        rest = packet.get(last + 1 + length..).unwrap_or_default();
        packets += 1;
    }
    packets >= 2 && (rest.is_empty() || packets >= 8)
}
