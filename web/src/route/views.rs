//! The parts of a route as the views that the engine is asked for.

use hg_protocol::{
    Base, BreakdownView, ClassView, Grouping, InstanceView, Scope, Selection, Selector, Session, Subject,
    TreeSort, TreeView,
};

use super::{BreakdownRoute, Route, sides};

impl Route {
    pub(crate) fn scope(&self) -> Scope {
        Scope {
            reachability: self.reachability,
            space: self.space,
            query: self.is_within_query.then(|| self.query.clone()),
        }
    }

    pub(crate) fn tree_view(&self, subject: Subject) -> TreeView {
        let is_own = self.tree_sort == TreeSort::Natural || subject.has_column(self.tree_sort);
        let (sort, reversed) = if is_own { (self.tree_sort, self.tree_reversed) } else { Default::default() };
        TreeView { subject, sort, reversed, toggled: self.opened.clone() }
    }

    /// The places among the [`sides`] of before and after, if there are two.
    pub(crate) fn compared(&self, session: &Session) -> Option<[usize; 2]> {
        let last = sides(session).len().checked_sub(2)? + 1;
        // Dumps are compared with each other before any is with a histogram.
        let after = if session.dumps.len() > 1 { session.dumps.len() - 1 } else { last };
        let [before, chosen_after] = self.fixes.sides;
        Some([before.unwrap_or(0), chosen_after.unwrap_or(after)].map(|place| place.min(last)))
    }

    pub(crate) fn class_view(&self) -> ClassView {
        ClassView {
            filter: self.filter.clone(),
            grouping: self.grouping,
            assignable: self.is_assignable(),
            scope: self.scope(),
            sort: self.sort,
            reversed: self.reversed,
            // What a filter finds should be seen, and a lone `Object` row says nothing.
            open_depth: if self.filter.trim().is_empty() {
                (self.grouping == Grouping::Superclass).into()
            } else {
                u32::MAX
            },
            toggled: self.toggled.clone(),
        }
    }

    /// Whether classes count their subclasses. Never in groups, whose sums would count an object twice.
    pub(crate) fn is_assignable(&self) -> bool {
        self.assignable && self.grouping == Grouping::Class
    }

    pub(crate) fn breakdown_view(&self) -> BreakdownView {
        let BreakdownRoute { of, steps, by, sort, reversed } = self.breakdown.clone();
        let base = of.map_or_else(|| Base::Selection(self.instance_view().selection), Base::Object);
        BreakdownView { base, steps, by, sort, reversed }
    }

    pub(crate) fn instance_view(&self) -> InstanceView {
        let is_group = |selector: &Selector| !matches!(selector, Selector::Name(_) | Selector::Class(_));
        let filter = if self.selected.iter().any(is_group) { self.filter.clone() } else { String::new() };
        let selection = Selection {
            selectors: self.selected.clone(),
            assignable: self.is_assignable(),
            filter,
            scope: self.scope(),
        };
        InstanceView { selection, sort: self.instance_sort, reversed: self.instances_reversed }
    }
}
