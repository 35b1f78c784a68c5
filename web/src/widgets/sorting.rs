//! Column headings that sort their table, through the route.

use super::table::Column;
use crate::route::{Navigator, Route};

pub(crate) struct Sorting<'a, S> {
    pub(crate) navigator: &'a Navigator,
    /// The table's sort, and whether it is reversed.
    pub(crate) shown: (S, bool),
    /// Where the route keeps those two.
    pub(crate) in_route: fn(&mut Route) -> (&mut S, &mut bool),
    /// The sorts that rise unless they are reversed.
    pub(crate) rising: &'a [S],
}

impl<S: Copy + PartialEq + 'static> Sorting<'_, S> {
    /// A click sorts by it, and a second one reverses that.
    pub(crate) fn column(&self, title: &'static str, class: &'static str, sort: S) -> Column {
        let (shown, is_reversed) = self.shown;
        let in_route = self.in_route;
        let on_sort = self.navigator.callback(move |route, _| {
            let (current, is_reversed) = in_route(route);
            *is_reversed = *current == sort && !*is_reversed;
            *current = sort;
        });
        let is_ascending = (shown == sort).then(|| self.rising.contains(&sort) != is_reversed);
        Column { is_ascending, on_sort: Some(on_sort), ..Column::unsorted(title, class) }
    }
}
