//! A verdict in a form that can be saved: without values, and with the places of the keys that it quotes.

use hg_analysis::{MarksAfterCuts, Place, Reached};
use hg_heap::Reader;
use hg_protocol::wire::encode;
use hg_protocol::{Address, Diagnosis};
use serde::{Deserialize, Serialize};

use super::Dump;
use crate::base::error::Error;
use crate::words::links::key_label;

#[derive(Serialize, Deserialize)]
pub struct SavedVerdict {
    hidden: Diagnosis,
    /// Each with its place among the [`steps`].
    keys: Vec<(usize, Address)>,
}

fn steps(diagnosis: &mut Diagnosis) -> impl Iterator<Item = &mut String> {
    let chains = diagnosis.findings.iter_mut().flat_map(|ranked| &mut ranked.chain);
    let paths = diagnosis.suspects.iter_mut().flat_map(|suspect| &mut suspect.path);
    paths.chain(chains.map(|link| &mut link.text))
}

/// It takes no links, which are most of a saved analysis.
fn label(dump: &Dump, key: Address) -> Result<String, Error> {
    dump.inspect(|catalog, reader| {
        Ok(key_label(&mut Reader { links: None, ..reader.reborrow() }, Some(catalog.find(key)?))?)
    })
}

/// The keys of the maps on the paths to what the verdict is about.
fn keys_on_paths(dump: &Dump, diagnosis: &Diagnosis) -> Result<Vec<Address>, Error> {
    let suspects = diagnosis.suspects.iter().map(|suspect| suspect.address);
    let targets = suspects.chain(diagnosis.findings.iter().filter_map(|ranked| ranked.contents));
    dump.inspect(|catalog, _| {
        let paths = MarksAfterCuts::paths(None, catalog.linked()?);
        let mut keys = Vec::new();
        for target in targets {
            keys.extend(paths.to(catalog.find(target)?)?.iter().filter_map(|step| match step.reached {
                Reached::In(Place::Under(key)) => key.map(|key| catalog.address(key)),
                _ => None,
            }));
        }
        Ok(keys)
    })
}

impl SavedVerdict {
    /// `None` if the verdict has other values than such keys. The dump must be showing its values.
    pub(crate) fn new(dump: &Dump, mut shown: Diagnosis, hidden: Diagnosis) -> Option<SavedVerdict> {
        let keys = keys_on_paths(dump, &shown).ok()?;
        let labels = Vec::from_iter(keys.into_iter().filter_map(|key| Some((label(dump, key).ok()?, key))));
        let key_in = |(place, step): (usize, &mut String)| {
            labels.iter().find(|(label, _)| label == step).map(|&(_, key)| (place, key))
        };
        let saved = SavedVerdict { hidden, keys: steps(&mut shown).enumerate().filter_map(key_in).collect() };
        (encode(&saved.restore(dump)?) == encode(&shown)).then_some(saved)
    }

    /// `None` if it has keys, and the dump has no index yet.
    pub(crate) fn restore(&self, dump: &Dump) -> Option<Diagnosis> {
        let mut diagnosis = self.hidden.clone();
        for &(place, key) in &self.keys {
            *steps(&mut diagnosis).nth(place)? = label(dump, key).ok()?;
        }
        Some(diagnosis)
    }
}
