//! Keeps the engine, the open files and the route in step.

use std::rc::Rc;

use futures::future::select;
use gloo::timers::future::TimeoutFuture;
use hg_protocol::{DumpSummary, ProcessSummary, Request, Session};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::client::browser::painted;
use crate::client::{Arrival, Controller, State, is_served, linked_urls};
use crate::route::{Navigator, Screen, processes};

/// The worker is fetched only once the Start screen is there, and is warm by the time that a file arrives.
#[hook]
pub(super) fn use_start(controller: &Controller) {
    let controller = controller.clone();
    use_effect_with((), move |()| {
        if is_served() {
            return controller.open(&[]);
        }
        Some(linked_urls())
            .filter(|urls| !urls.is_empty())
            .into_iter()
            .for_each(|urls| controller.open_urls(urls));
        spawn_local(async move {
            select(Box::pin(painted()), TimeoutFuture::new(200)).await;
            controller.client.start();
        });
    });
}

/// Shows files as soon as they are open: on the Overview, unless the screen is one that shows them. A link
/// that was waiting for them keeps its view.
#[hook]
pub(super) fn use_arrival(arrival: &Arrival, navigator: &Navigator) {
    let navigator = navigator.clone();
    use_effect_with(arrival.clone(), move |arrival| {
        navigator.go(|route| {
            let is_awaited = arrival.is_awaited_by(route);
            match (arrival.dump, arrival.histogram) {
                (Some(_), _) if is_awaited => {}
                (Some(place @ 1..), _) => route.show_dump(place),
                // A link that waits for a later histogram keeps its place.
                (None, Some(place)) if place > 0 || route.histogram.is_none() => {
                    route.histogram = Some(place)
                }
                (Some(_), _) if !arrival.is_first => route.histogram = None,
                _ => {}
            }
            if !arrival.suits(route.screen) && (!is_awaited || route.screen == Screen::Start) {
                route.screen = Screen::Overview;
            }
            // A link that was waiting for its files keeps its process.
            let first = arrival.processes.first().map(|&(_, number)| number);
            let arrived =
                arrival.process_on(route.screen).or(first.filter(|_| route.screen == Screen::Overview));
            let arrived = arrived.filter(|_| !arrival.is_first);
            if let Some(number) = arrived.filter(|&number| number != route.vm.jvm && route.vm.process == 0) {
                route.show_process(number);
            }
        });
    });
}

#[hook]
pub(super) fn use_layout_of_route(
    controller: &Controller,
    state: &State,
    dump: Option<&DumpSummary>,
    navigator: &Navigator,
) {
    let differing = dump.filter(|dump| dump.layout != navigator.layout.unwrap_or(dump.own_layout));
    let controller = controller.clone();
    let target = state.analysis_target;
    let differing = differing.map(|dump| (dump.id, dump.layout, navigator.layout));
    use_effect_with(differing, move |&differing| {
        if let Some((dump, _, layout)) = differing {
            controller.client.send(&Request::SetLayout(dump, layout));
            // Sizes are worked out again, unless the first analysis is yet to start.
            if target == Some(dump) {
                controller.analyse(dump);
            }
        }
    });
}

/// Keeps the route on its process when closing or joining files changes the numbers.
#[hook]
pub(super) fn use_same_process(session: &Rc<Session>, navigator: &Navigator) {
    let earlier = use_mut_ref(|| session.clone());
    let own = navigator.clone();
    use_effect_with(session.clone(), move |session| {
        let earlier = earlier.replace(session.clone());
        let jvm = own.vm.jvm;
        // The files that are on screen count first.
        let screens = std::iter::once(own.screen).chain(Screen::OF_PROCESSES);
        let shown = screens.filter_map(|screen| {
            Some((screen, processes(&earlier, screen).iter().find(|each| each.number == jvm)?))
        });
        let successor = |(screen, old): (Screen, &ProcessSummary)| {
            let with_file =
                |file| processes(session, screen).iter().find(|each| each.file_ids.contains(file));
            old.file_ids.iter().find_map(with_file).map(|process| process.number)
        };
        match shown.clone().find_map(successor) {
            Some(number) if number != jvm => own.replace(|route| route.vm.jvm = number),
            None if shown.count() > 0 => own.replace(|route| route.show_process(0)),
            _ => {}
        }
    });
    let listed =
        processes(session, navigator.screen).get(navigator.vm.process).filter(|_| navigator.vm.process > 0);
    let navigator = navigator.clone();
    use_effect_with(listed.map(|process| process.number), move |&number| {
        if let Some(number) = number {
            navigator.replace(|route| {
                route.vm.jvm = number;
                route.vm.process = 0;
            });
        }
    });
}

#[hook]
pub(super) fn use_own_prefixes(controller: &Controller, navigator: &Navigator, session: &Session) {
    let client = controller.client.clone();
    let wanted: Vec<String> =
        navigator.fixes.app.split([' ', ',']).filter(|word| !word.is_empty()).map(String::from).collect();
    use_effect_with((wanted, session.own_prefixes.clone()), move |(wanted, own)| {
        if wanted != own {
            client.send(&Request::SetOwnPrefixes(wanted.clone()));
        }
    });
}
