//! The questions about one dump.

use hg_protocol::{DumpId, Phase, Unanswered, ask};

use super::Answerable;
use crate::base::error::Error;
use crate::dump::passes::{Pass, Requester};
use crate::dump::scope::scope_filter;
use crate::heap_views::breakdown::breakdown_table;
use crate::heap_views::classes::class_table;
use crate::heap_views::details::{object_report, object_summary};
use crate::heap_views::icicle::icicle_boxes;
use crate::heap_views::instances::{instance_table, listings, selection_size};
use crate::heap_views::jvm::jvm_properties;
use crate::heap_views::payload::payload_piece;
use crate::heap_views::query::query_table;
use crate::heap_views::strings::string_matches;
use crate::heap_views::threads::thread_reports;
use crate::heap_views::treemap::treemap;
use crate::heap_views::waste::waste_table;
use crate::heap_views::what_if::what_if;
use crate::session::Engine;

impl Answerable for ask::Classes {
    fn answer(&self, engine: &Engine, dump: Option<DumpId>) -> Result<Self::Answer, Unanswered> {
        engine.about_dump(dump, |dump, cache| {
            let object_filter = scope_filter(dump, &self.view.scope)?;
            Ok(class_table(dump, &mut cache.classes, &self.view, &object_filter, self.rows))
        })
    }
}

impl Answerable for ask::Listings {
    fn answer(&self, engine: &Engine, dump: Option<DumpId>) -> Result<Self::Answer, Unanswered> {
        engine.about_dump(dump, |dump, _| {
            listings(dump, &self.selection, &scope_filter(dump, &self.selection.scope)?, self.limit)
        })
    }
}

impl Answerable for ask::Instances {
    fn answer(&self, engine: &Engine, dump: Option<DumpId>) -> Result<Self::Answer, Unanswered> {
        engine.about_dump(dump, |dump, cache| {
            let object_filter = scope_filter(dump, &self.view.selection.scope)?;
            instance_table(dump, &mut cache.instances, &self.view, &object_filter, self.rows)
        })
    }
}

impl Answerable for ask::Retained {
    fn answer(&self, engine: &Engine, dump: Option<DumpId>) -> Result<Self::Answer, Unanswered> {
        engine.about_dump(dump, |dump, _| {
            selection_size(dump, &self.selection, scope_filter(dump, &self.selection.scope)?)
        })
    }
}

impl Answerable for ask::Object {
    fn answer(&self, engine: &Engine, dump: Option<DumpId>) -> Result<Self::Answer, Unanswered> {
        engine.about_dump(dump, |dump, _| {
            dump.inspect(|catalog, reader| object_summary(dump, catalog, reader, catalog.find(self.address)?))
        })
    }
}

impl Answerable for ask::ObjectDetails {
    fn answer(&self, engine: &Engine, dump: Option<DumpId>) -> Result<Self::Answer, Unanswered> {
        engine.about_dump(dump, |dump, _| {
            dump.inspect(|catalog, reader| {
                object_report(dump, catalog, reader, &self.object, &self.excluded, self.elements)
            })
        })
    }
}

impl Answerable for ask::Threads {
    fn answer(&self, engine: &Engine, dump: Option<DumpId>) -> Result<Self::Answer, Unanswered> {
        engine
            .about_dump(dump, |dump, _| dump.inspect(|catalog, reader| thread_reports(catalog, reader, self)))
    }
}

impl Answerable for ask::Payload {
    fn answer(&self, engine: &Engine, dump: Option<DumpId>) -> Result<Self::Answer, Unanswered> {
        engine
            .about_dump(dump, |dump, _| dump.inspect(|catalog, reader| payload_piece(catalog, reader, self)))
    }
}

impl Answerable for ask::Breakdown {
    fn answer(&self, engine: &Engine, dump: Option<DumpId>) -> Result<Self::Answer, Unanswered> {
        engine.about_dump(dump, |dump, _| {
            dump.inspect(|catalog, reader| breakdown_table(dump, catalog, reader, &self.view, self.rows))
        })
    }
}

impl Answerable for ask::Tree {
    fn answer(&self, engine: &Engine, dump: Option<DumpId>) -> Result<Self::Answer, Unanswered> {
        engine.about_dump(dump, |dump, cache| cache.trees.page(dump, &self.view, self.rows))
    }
}

impl Answerable for ask::Icicle {
    fn answer(&self, engine: &Engine, dump: Option<DumpId>) -> Result<Self::Answer, Unanswered> {
        let own_prefixes = engine.0.borrow().own_prefixes.clone();
        engine.about_dump(dump, |dump, _| {
            dump.inspect(|catalog, reader| {
                Ok(icicle_boxes(dump, catalog, reader, &own_prefixes, self.zoom)?.all)
            })
        })
    }
}

impl Answerable for ask::Treemap {
    fn answer(&self, engine: &Engine, dump: Option<DumpId>) -> Result<Self::Answer, Unanswered> {
        let findings = ask::Findings {}.answer(engine, dump).unwrap_or_default().findings;
        let own_prefixes = engine.0.borrow().own_prefixes.clone();
        engine.about_dump(dump, |dump, _| {
            dump.inspect(|catalog, reader| {
                let boxes = icicle_boxes(dump, catalog, reader, &own_prefixes, self.zoom)?;
                treemap(catalog, &boxes, &findings, [self.width, self.height])
            })
        })
    }
}

impl Answerable for ask::WhatIf {
    fn answer(&self, engine: &Engine, dump: Option<DumpId>) -> Result<Self::Answer, Unanswered> {
        engine.about_dump(dump, |dump, _| {
            dump.inspect(|catalog, reader| what_if(dump, catalog, reader, &self.cuts))
        })
    }
}

impl Answerable for ask::Waste {
    fn answer(&self, engine: &Engine, dump: Option<DumpId>) -> Result<Self::Answer, Unanswered> {
        engine.about_dump(dump, |dump, _| {
            dump.inspect(|catalog, reader| waste_table(dump, catalog, reader, &self.view, self.rows))
        })
    }
}

impl Answerable for ask::Strings {
    fn answer(&self, engine: &Engine, dump: Option<DumpId>) -> Result<Self::Answer, Unanswered> {
        engine.about_dump(dump, |dump, _| {
            dump.inspect(|catalog, reader| {
                string_matches(dump, catalog, reader, &self.search, self.units, self.rows)
            })
        })
    }
}

impl Answerable for ask::Jvm {
    fn answer(&self, engine: &Engine, dump: Option<DumpId>) -> Result<Self::Answer, Unanswered> {
        engine.about_dump(dump, |dump, _| dump.inspect(jvm_properties))
    }
}

impl Answerable for ask::Query {
    fn answer(&self, engine: &Engine, dump: Option<DumpId>) -> Result<Self::Answer, Unanswered> {
        engine.about_dump(dump, |dump, _| {
            dump.inspect(|catalog, reader| {
                query_table(dump, catalog, reader, &self.text, self.rows, self.has_previews)
            })
        })
    }
}

impl Answerable for ask::Complete {
    fn answer(&self, engine: &Engine, dump: Option<DumpId>) -> Result<Self::Answer, Unanswered> {
        engine.about_dump(dump, |dump, _| {
            Ok(hg_query::complete(&dump.heap, dump.linked(), &self.text, self.caret))
        })
    }
}

impl Answerable for ask::PathHolders {
    fn answer(&self, engine: &Engine, dump: Option<DumpId>) -> Result<Self::Answer, Unanswered> {
        engine.about_dump(dump, |dump, _| crate::dump::passes::path_holders(dump).map(drop))
    }
}

impl Answerable for ask::Holders {
    fn answer(&self, engine: &Engine, dump: Option<DumpId>) -> Result<Self::Answer, Unanswered> {
        engine.about_dump(dump, |dump, _| {
            if dump.holder_totals.is_some() {
                return Ok(());
            }
            dump.analysis.require(Phase::Dominators)?;
            dump.analysis.passes.want(Requester::Holders, Pass::Holders)?;
            Err(Error::Pending)
        })
    }
}
