//! Gives each experiment its turn, its place among the facts and its field in the receipt.

/// Takes a line `name: Facts` for each experiment. The module `name` has
///
/// ```text
/// async fn run(&Context, &TestedCheck, earlier: &CheckFacts) -> Result<Found<Facts>>
/// ```
macro_rules! experiments {
    ($($(#[$attribute:meta])* $name:ident: $facts:ty,)*) => {
        /// What the report and the experiments showed about one check.
        pub struct CheckFacts<'a> {
            pub(crate) check: &'a Check,
            pub summary: CheckSummary,
            pub(crate) report_fault: Option<ReportFault>,
            /// The experiments that were due and showed nothing, by name.
            pub(crate) inconclusive: Vec<(&'static str, Inconclusive)>,
            $(pub(crate) $name: $facts,)*
        }

        /// What was seen of one check beyond its exit status.
        #[derive(Debug, Clone, PartialEq, Eq)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields)]
        #[schemars(rename = "CheckEvidence")]
        pub struct CheckSummary {
            /// The check's id.
            pub check: String,
            /// Null without a readable report.
            pub tests: Option<Counts>,
            pub report: Conclusion,
            $($(#[$attribute])* pub $name: Conclusion,)*
        }

        impl<'a> CheckFacts<'a> {
            /// As they stand before any experiment.
            fn of_report(run: &CheckRun<'a>) -> Self {
                let summary = CheckSummary {
                    check: run.check.id.clone(),
                    tests: run.result.whole_report().map(Counts::of),
                    report: Conclusion::of_report(&run.result),
                    $($name: Conclusion::not_done("the run did not pass"),)*
                };
                let report_fault = run.result.report_fault();
                let (check, inconclusive) = (run.check, Vec::new());
                Self { check, summary, report_fault, inconclusive, $($name: Default::default(),)* }
            }

            async fn run_experiments(
                &mut self,
                context: &Context<'_>,
                tested: &TestedCheck<'_>,
            ) -> crate::base::error::Result<()> {
                $(
                    let Found { conclusion, facts, inconclusive } =
                        match context.aim.leaves_out(stringify!($name)) {
                            Some(conclusion) => conclusion.into(),
                            None => $name::run(context, tested, self).await?,
                        };
                    self.inconclusive.extend(inconclusive.map(|it| (stringify!($name), it)));
                    (self.summary.$name, self.$name) = (conclusion, facts);
                )*
                Ok(())
            }
        }

        impl CheckSummary {
            /// Each experiment's name and conclusion.
            pub(crate) fn experiments(&self) -> impl Iterator<Item = (&str, &Conclusion)> {
                [$((stringify!($name), &self.$name),)*].into_iter()
            }

            fn set_aside(&mut self, conclusion: &Conclusion) {
                $(self.$name = conclusion.clone();)*
            }
        }
    };
}

pub(super) use experiments;
