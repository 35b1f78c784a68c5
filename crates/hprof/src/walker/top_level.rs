//! Steps over the records outside the heap, and into the heap records.

use super::{AfterSkip, Boundary, Extent, Need, Place, View, Visitor, Walker};
use crate::damage::Damage;
use crate::header::Header;
use crate::part::Part;
use crate::plausible::{self, LOOKAHEAD};
use crate::record::{FRAME, HEAP_DUMP, HEAP_DUMP_END, LOAD_CLASS, RecordHeader, TRACE, UTF8};
use crate::stack::{Frame, Trace};
use crate::value::read_u32;

impl Walker {
    pub(super) fn record(&mut self, view: View, visitor: &mut impl Visitor) -> Result<(), Need> {
        view.require(RecordHeader::BYTES)?;
        let Some(header) = RecordHeader::decode(view.bytes) else {
            if view.bytes.is_empty() {
                self.cursor.place = Place::Finished;
            } else {
                self.cut(None, visitor);
            }
            return Ok(());
        };
        match header.length_is_valid(self.id_size) {
            Some(true) if header.holds_heap() => self.enter_heap(header, visitor),
            Some(true) => self.known_record(view, header, visitor)?,
            Some(false) => self.lose_track(None),
            None => self.unknown_record(view, header, visitor)?,
        }
        Ok(())
    }

    fn enter_heap(&mut self, header: RecordHeader, visitor: &mut impl Visitor) {
        let at = self.cursor.offset;
        visitor.part(Part::Structure(self.ahead(RecordHeader::BYTES as u64)));
        let whole_dump = header.tag == HEAP_DUMP;
        visitor.boundary(if whole_dump { Boundary::WholeDump { at } } else { Boundary::Segment { at } });
        self.cursor.offset += RecordHeader::BYTES as u64;
        self.cursor.place = Place::Heap(Extent::Stated { at, end: at + header.record_bytes(), whole_dump });
    }

    fn known_record(
        &mut self,
        view: View,
        header: RecordHeader,
        visitor: &mut impl Visitor,
    ) -> Result<(), Need> {
        let id_size = self.id_size;
        let length = header.record_bytes() as usize;
        let is_read = matches!(header.tag, UTF8 | LOAD_CLASS | FRAME | TRACE) && length <= Trace::MOST_BYTES;
        if is_read {
            view.require(length)?;
        }
        let body = view.bytes.get(RecordHeader::BYTES..length).filter(|_| is_read).unwrap_or_default();
        let structure = match header.tag {
            UTF8 => RecordHeader::BYTES + id_size.bytes(),
            LOAD_CLASS | FRAME => length,
            TRACE
                if read_u32(body, 8)
                    .is_some_and(|frames| (body.len() - 12) / id_size.bytes() == frames as usize) =>
            {
                length
            }
            _ => RecordHeader::BYTES,
        };
        visitor.part(Part::Structure(self.ahead(structure as u64)));
        match header.tag {
            UTF8 => {
                if let Some(id) = id_size.read(body, 0) {
                    visitor.part(Part::Symbol(
                        id,
                        self.cursor.offset + structure as u64,
                        &body[id_size.bytes()..],
                    ));
                    visitor.symbol(id, &body[id_size.bytes()..]);
                }
            }
            LOAD_CLASS => {
                if let Some((class, name)) =
                    id_size.read(body, 4).zip(id_size.read(body, 8 + id_size.bytes()))
                {
                    visitor.class_name(read_u32(body, 0).unwrap_or(0), class, name);
                }
            }
            FRAME => {
                id_size
                    .read(body, 2 * id_size.bytes())
                    .into_iter()
                    .for_each(|id| visitor.part(Part::Name(id)));
                Frame::decode(body, id_size).into_iter().for_each(|(id, frame)| visitor.frame(id, frame))
            }
            TRACE => Trace::decode(body, id_size).into_iter().for_each(|trace| visitor.trace(trace)),
            HEAP_DUMP_END => visitor.boundary(Boundary::End),
            _ => {}
        }
        self.skip(header.record_bytes(), AfterSkip::Nothing);
        Ok(())
    }

    /// The format lets a reader skip these, but garbage looks the same, so the length must lead somewhere.
    fn unknown_record(
        &mut self,
        view: View,
        header: RecordHeader,
        visitor: &mut impl Visitor,
    ) -> Result<(), Need> {
        view.require(2 * LOOKAHEAD)?;
        let length = header.record_bytes();
        let leads_to_record = if length <= LOOKAHEAD as u64 {
            plausible::skip(view.bytes, length).is_some_and(|next| plausible::records(next, self.id_size))
        } else {
            header.micros == 0 && length < 1 << 24
        };
        if Header::decode(view.bytes).is_ok_and(|next| next.id_size == self.id_size) {
            visitor.part(Part::Structure(self.ahead(Header::BYTES as u64)));
            visitor.boundary(Boundary::NextFile);
            self.cursor.offset += Header::BYTES as u64;
        } else if header.tag != 0 && leads_to_record {
            visitor.part(Part::Structure(self.ahead(RecordHeader::BYTES as u64)));
            let damage = Damage::UnknownRecord { at: self.cursor.offset, tag: header.tag, lost: length };
            self.skip(length, AfterSkip::Report(damage));
        } else {
            self.lose_track(None);
        }
        Ok(())
    }
}
