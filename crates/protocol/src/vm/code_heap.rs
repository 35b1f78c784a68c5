//! The figures of one part of the code cache.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{BlobType, Bound, Column, Columns, Look, Size, Span, Value};

/// A code heap, or else a run of blobs whose heap no file tells.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CodeHeap {
    pub blob_type: Option<BlobType>,
    /// What is reserved, or without the JVM's figures, what the blobs cover.
    pub span: Option<Span>,
    pub reserved_bytes: Option<u64>,
    pub committed_bytes: Option<u64>,
    pub used_bytes: Option<u64>,
    pub peak_bytes: Option<u64>,
    pub free_bytes: Option<u64>,
    pub largest_free: Option<Size>,
    pub blobs: u32,
    pub blob_bytes: Size,
}

impl Columns for CodeHeap {
    type Sort = ();
    const COLUMNS: &[Column<Self, ()>] = &[
        Column::shown("Heap", Look::Words, |heap: &Self| Some(Value::text(heap.name()))).off_the_page(),
        Column::shown("Type", Look::Words, |heap: &Self| Some(Value::text(heap.blob_type?.keyword())))
            .off_the_page(),
        Column::shown("Used", Look::Bar, |heap: &Self| heap.used_bytes.map(Value::bytes)).off_the_page(),
        Column::shown("Reserved", Look::Figure, |heap: &Self| heap.reserved_bytes.map(Value::bytes))
            .off_the_page(),
        Column::shown("Free", Look::Figure, |heap| heap.free_bytes.map(Value::bytes)),
        Column::shown("Largest free", Look::Figure, |heap| heap.largest_free.map(Value::Size)),
        Column::shown("Fragmentation", Look::Figure, |heap: &Self| {
            Some(Value::text(heap.fragmentation()?.to_string()))
        })
        .explained("The share of the free bytes that lie outside the largest free block"),
        Column::shown("Blobs", Look::Number, |heap: &Self| heap.if_listed(Value::Count(heap.blobs.into())))
            .off_the_page(),
        Column::shown("In blobs", Look::Figure, |heap: &Self| heap.if_listed(Value::Size(heap.blob_bytes)))
            .off_the_page(),
    ];

    fn whole(&self) -> Option<u64> {
        self.reserved_bytes
    }
}

impl CodeHeap {
    pub fn name(&self) -> &'static str {
        self.blob_type.map_or("Heap not told", BlobType::heap_name)
    }

    /// That no file lists a blob does not mean that there is none.
    fn if_listed<'a>(&self, value: Value<'a>) -> Option<Value<'a>> {
        (self.blobs > 0).then_some(value)
    }

    pub fn fragmentation(&self) -> Option<Fragmentation> {
        let largest = self.largest_free?;
        let free = self.free_bytes.filter(|&free| free > 0)?;
        let bound = if largest.bound == Bound::AtMost { Bound::AtLeast } else { largest.bound };
        let thousandths = free.saturating_sub(largest.bytes) * 1000 / free;
        // At least nothing says nothing.
        (thousandths > 0 || bound != Bound::AtLeast).then_some(Fragmentation { thousandths, bound })
    }
}

/// The share of the free bytes that lie outside the largest free block.
#[derive(Clone, Copy)]
pub struct Fragmentation {
    pub thousandths: u64,
    pub bound: Bound,
}

impl fmt::Display for Fragmentation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}.{}%", self.bound.mark(), self.thousandths / 10, self.thousandths % 10)
    }
}
