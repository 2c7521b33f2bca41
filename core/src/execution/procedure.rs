//! How the core gets things done without being able to act.
//!
//! A procedure is an ordinary `async` function that awaits each effect that it needs. Nothing runs
//! in the background: at every `await` it hands the effect to its caller as a [`Step`], and stays
//! paused until the caller has performed the effect and resumes it with the answer.

use alloc::rc::Rc;
use core::cell::Cell;
use core::future::{pending, poll_fn};
use core::pin::Pin;
use core::task::{Context, Poll, Waker};

use crate::base::error::{Error, ErrorCode, Result};
use crate::prelude::*;

/// The effects that one procedure may ask for.
pub trait Ask {
    /// What the caller says after it has performed one.
    type Answer;
}

/// How far a procedure has come.
pub enum Step<'a, E: Ask, T> {
    /// Perform the effect, and resume the procedure with the answer.
    Do(E, Paused<'a, E, T>),
    Done(Result<T>),
}

/// A procedure that waits for an answer.
pub struct Paused<'a, E: Ask, T> {
    rest: Pin<Box<dyn Future<Output = Result<T>> + 'a>>,
    effects: Rc<Effects<E>>,
}

/// Where a procedure leaves an effect, and finds the answer.
pub(crate) struct Effects<E: Ask> {
    effect: Cell<Option<E>>,
    answer: Cell<Option<E::Answer>>,
}

/// Runs `procedure` as far as its first effect.
pub(crate) fn start<'a, E: Ask + 'a, T>(
    procedure: impl AsyncFnOnce(&Effects<E>) -> Result<T> + 'a,
) -> Step<'a, E, T> {
    let effects = Rc::new(Effects { effect: Cell::new(None), answer: Cell::new(None) });
    let lent = Rc::clone(&effects);
    Paused { rest: Box::pin(async move { procedure(&lent).await }), effects }.advance()
}

impl<'a, E: Ask, T> Paused<'a, E, T> {
    pub fn resume(self, answer: E::Answer) -> Step<'a, E, T> {
        self.effects.answer.set(Some(answer));
        self.advance()
    }

    fn advance(mut self) -> Step<'a, E, T> {
        let progress = self.rest.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        match (progress, self.effects.effect.take()) {
            (Poll::Ready(result), _) => Step::Done(result),
            (Poll::Pending, Some(effect)) => Step::Do(effect, self),
            (Poll::Pending, None) => Step::Done(Err(Error::new(
                ErrorCode::Internal,
                "an effect got an answer of the wrong kind",
            ))),
        }
    }
}

impl<E: Ask> Effects<E> {
    pub(crate) async fn ask(&self, effect: E) -> E::Answer {
        self.effect.set(Some(effect));
        poll_fn(|_| self.answer.take().map_or(Poll::Pending, Poll::Ready)).await
    }
}

/// Ends the procedure with an internal error. It never returns, so no code on the way can take the
/// error for something milder and carry on.
pub(crate) async fn wrong_answer<T>() -> T {
    pending().await
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Double(u32);

    impl Ask for Double {
        type Answer = Option<u32>;
    }

    fn doubled_twice() -> Step<'static, Double, u32> {
        start(async |effects| {
            let mut number = 1;
            for _ in 0..2 {
                number = match effects.ask(Double(number)).await {
                    Some(doubled) => doubled,
                    None => wrong_answer().await,
                };
            }
            Ok(number)
        })
    }

    #[test]
    fn each_answer_leads_to_the_next_effect() {
        let Step::Do(Double(1), paused) = doubled_twice() else { panic!("no first effect") };
        let Step::Do(Double(2), paused) = paused.resume(Some(2)) else { panic!("no second") };
        assert!(matches!(paused.resume(Some(4)), Step::Done(Ok(4))));
    }

    #[test]
    fn a_wrong_answer_is_an_internal_error() {
        let Step::Do(_, paused) = doubled_twice() else { panic!("no first effect") };
        let Step::Done(result) = paused.resume(None) else { panic!("it went on") };
        assert_eq!(result.unwrap_err().code, ErrorCode::Internal);
    }
}
