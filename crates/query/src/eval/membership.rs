//! `IN`, and finding a value in a list.

use std::cmp::Ordering;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use hg_heap::Linked;
use hg_preview::Spelling;

use super::misses::Takes;
use super::{Batch, Evaluator, Values, only};
use crate::failure::Failure;
use crate::syntax::{Comparison, Expr};
use crate::value::{Value, text_fingerprint};
use crate::vocabulary::Side;

const SEARCHED_AT_ONCE: usize = 1 << 18;

/// Rows often share one list, such as the keys of a static map.
fn identity(list: &Value) -> Option<usize> {
    match list {
        Value::List(objects) => Some(Arc::as_ptr(objects).addr()),
        Value::Values(values) => Some(Arc::as_ptr(values).addr()),
        _ => None,
    }
}

impl Evaluator<'_> {
    /// What each value may be found by: its key, and beside texts its `toString`.
    async fn probes(&mut self, values: &[Value], beside_texts: bool) -> Result<Vec<[u128; 2]>, Failure> {
        let mut probes: Vec<_> = self.keys(values).await?.into_iter().map(|key| [key; 2]).collect();
        if beside_texts {
            let is_string = |own: Option<Spelling>| matches!(own, Some(Spelling::String));
            let others =
                only(values, |_, value| !is_string(value.object().and_then(|object| self.spelling(object))));
            self.each_text(&others, |row, text| probes[row][1] = text_fingerprint(text)).await?;
        }
        Ok(probes)
    }

    pub(super) async fn within_set(
        &mut self,
        values: &[Value],
        set: &HashSet<u128>,
        is_by_value: bool,
    ) -> Values {
        let mut is_found: Vec<bool> = values.iter().map(|value| set.contains(&value.fingerprint())).collect();
        if is_by_value {
            for (is_found, probes) in is_found.iter_mut().zip(self.probes(values, true).await?) {
                *is_found |= probes.iter().any(|probe| set.contains(probe));
            }
        }
        Ok(is_found.into_iter().map(Value::Boolean).collect())
    }

    /// For each row, the first place in its list of an item that equals its needle.
    pub(super) async fn positions(
        &mut self,
        lists: &[Value],
        needles: &[Value],
    ) -> Result<Vec<Option<usize>>, Failure> {
        let needles = only(needles, |row, _| lists[row] != Value::Null);
        let beside_texts = needles.iter().any(|needle| matches!(needle, Value::Text(_)));
        let keys = self.keys(&needles).await?;
        let wanted = || lists.iter().zip(&keys).map(|(list, &key)| identity(list).zip(Some(key)));
        let mut place_by_key: HashMap<(usize, u128), Option<usize>> =
            wanted().flatten().map(|key| (key, None)).collect();
        let mut seen = HashSet::default();
        self.has_scanned |= lists.iter().any(|list| list.length() > Some(SEARCHED_AT_ONCE));
        let distinct =
            lists.iter().filter_map(|list| Some((identity(list).filter(|&own| seen.insert(own))?, list)));
        let mut items = distinct
            .flat_map(|(own, list)| list.items().enumerate().map(move |(at, item)| ((own, at), item)));
        loop {
            let (places, values): (Vec<_>, Vec<_>) = items.by_ref().take(SEARCHED_AT_ONCE).unzip();
            if values.is_empty() {
                return Ok(wanted().map(|key| place_by_key[&key?]).collect());
            }
            for ((list, at), probes) in places.into_iter().zip(self.probes(&values, beside_texts).await?) {
                for probe in probes {
                    place_by_key.entry((list, probe)).and_modify(|place| *place = place.or(Some(at)));
                }
            }
            self.reader.pause().await?;
        }
    }

    /// An object is within a list or an array of objects only if it is that very object, as in MAT.
    pub(super) async fn within(&mut self, needles: Vec<Value>, expr: &Expr, batch: Batch<'_>) -> Values {
        let linked @ Linked { heap, index, .. } = self.reader.linked;
        let mut is_found = vec![false; needles.len()];
        for operand in &expr.operands[1..] {
            let haystacks = self.values(operand, batch).await?;
            let is_sequence = self.fitting(Takes::Sequence, &haystacks);
            let mut rows_by_list = HashMap::<_, Vec<_>>::default();
            let searched = only(&haystacks, |row, haystack| {
                let list = match *haystack {
                    Value::List(_) => (identity(haystack), None),
                    Value::Object(array) if heap.is_object_array(index.class(array)) => (None, Some(array)),
                    _ => return is_sequence[row],
                };
                let Some(needle) = needles[row].referent(index) else { return is_sequence[row] };
                rows_by_list.entry(list).or_default().push((needle, row));
                false
            });
            for ((_, array), mut rows) in rows_by_list {
                let listed =
                    if let Value::List(objects) = &haystacks[rows[0].1] { &objects[..] } else { &[] };
                let elements = linked.elements(array).map(|(_, element)| element);
                let length = array.map_or(listed.len(), |array| index.extent(array) as usize);
                self.has_scanned |= rows.len() > 1 && length > SEARCHED_AT_ONCE;
                let mut missing: HashSet<_> = rows.iter().map(|&(needle, _)| needle).collect();
                listed.iter().copied().chain(elements).for_each(|element| _ = missing.remove(&element));
                rows.retain(|(needle, _)| !missing.contains(needle));
                rows.into_iter().for_each(|(_, row)| is_found[row] = true);
            }
            let sequences = self.sequences(&searched).await?;
            let lists = self.lists(&sequences, Side::Values, expr).await?;
            let positions = self.positions(&lists, &needles).await?;
            let equal =
                self.compared(Comparison::Is(Ordering::Equal), needles.clone(), haystacks, expr).await?;
            for ((is_found, at), equal) in is_found.iter_mut().zip(positions).zip(equal) {
                *is_found |= at.is_some() || equal.is_true();
            }
        }
        Ok(is_found.into_iter().map(Value::Boolean).collect())
    }
}
