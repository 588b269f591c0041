//! A job that was acknowledged runs, and not early, unless it was cancelled; one cancelled before it began never runs.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::{Report, Violation::*};
use crate::record::{Record, Seen, Time, Weather, text};

/// How long a job may stay due while nothing is wrong.
const LEEWAY_MS: Time = 3000;

#[derive(Default)]
pub struct Jobs {
    /// By id.
    jobs: HashMap<String, Job>,
    /// When each `Idempotency-Key` was first sent.
    asked: HashMap<String, Time>,
    losses: Vec<RangeInclusive<Time>>,
    redis_away: Vec<RangeInclusive<Time>>,
}

#[derive(Default)]
struct Job {
    /// When it is due, and the time in which Redis took it.
    scheduled: Option<(Time, RangeInclusive<Time>)>,
    /// Asked for, and neither refused nor known to have come in good time.
    may_be_cancelled: bool,
    /// The time in which Redis took a cancellation that came in good time.
    cancelled: Option<RangeInclusive<Time>>,
    first_run: Option<Time>,
    /// Whether it has been counted, or reported.
    is_judged: bool,
}

impl Jobs {
    /// One round of the backend's records, up to the audit at `now`.
    pub fn judge(&mut self, records: &[Record], weather: &Weather, now: Time, report: &mut Report) {
        self.losses.extend(weather.losses.iter().cloned());
        self.redis_away.extend(weather.redis_away.iter().cloned());
        records.iter().for_each(|record| self.follow(record, report));
        let Some(last) = records.last() else { return };
        let may_be_lost =
            |from: Time, to: Time| self.losses.iter().any(|loss| *loss.start() <= to && from <= *loss.end());
        for (id, job) in self.jobs.iter_mut().filter(|(_, job)| !job.is_judged) {
            let Some((due, taken)) = job.scheduled.clone().filter(|(due, _)| due + LEEWAY_MS <= now) else { continue };
            match (job.first_run, &job.cancelled) {
                (Some(ran), _) if ran < due => report.violation(JobRanEarly, last, id.clone()),
                // Redis may also have lost the note that a node had claimed it.
                (Some(_), Some(cancelled)) if !may_be_lost(due.min(*cancelled.start()), *cancelled.end()) => {
                    report.violation(CancelledJobRan, last, id.clone());
                }
                (Some(_), _) => report.count("jobs run"),
                (None, Some(_)) => report.count("jobs cancelled in good time"),
                (None, None) if job.may_be_cancelled => continue,
                (None, None) if may_be_lost(*taken.start(), *taken.end()) => report.count("jobs lost by Redis"),
                (None, None) => report.violation(JobNeverRan, last, id.clone()),
            }
            job.is_judged = true;
        }
    }

    fn follow(&mut self, record: &Record, report: &mut Report) {
        match &record.seen {
            Seen::Asked(request) => {
                self.asked.insert(text(&request["key"]).into(), record.at);
                if let Some(id) = request["job"].as_str() {
                    self.job(id).may_be_cancelled = true;
                }
            }
            Seen::Answered { request, reply } => {
                let (taken, ok) = (self.asked[text(&request["key"])]..=record.at, &reply["ok"]);
                match (request["job"].as_str(), ok["at"].as_u64()) {
                    (None, Some(due)) => self.job(text(&ok["id"])).scheduled = Some((due, taken)),
                    (Some(id), _) if ok["began"] == false => self.job(id).cancelled = Some(taken),
                    (Some(_), _) if ok["began"] == true => {}
                    (Some(id), _) if reply["error"]["code"] == "not_found" => {
                        // Redis may have lost the key of an earlier attempt that succeeded, and that SQL has kept.
                        let overlaps =
                            |away: &RangeInclusive<Time>| away.start() <= taken.end() && taken.start() <= away.end();
                        self.job(id).may_be_cancelled = self.redis_away.iter().any(overlaps);
                    }
                    _ => report.violation(InternalError, record, format!("{request} got {reply}")),
                }
            }
            Seen::Told(event) => {
                let job = self.job(text(&event["data"]["job"]));
                if job.first_run.is_some() {
                    report.count("jobs repeated");
                } else {
                    // A cancelled one that comes in a later round is judged again.
                    (job.first_run, job.is_judged) = (Some(record.at), job.is_judged && job.cancelled.is_none());
                }
            }
            _ => {}
        }
    }

    fn job(&mut self, id: &str) -> &mut Job {
        self.jobs.entry(id.into()).or_default()
    }
}

#[test]
fn a_cancelled_job_that_runs_and_one_that_runs_early_are_caught() {
    use serde_json::json;
    let call = |request: serde_json::Value, ok| {
        [Seen::Asked(request.clone()), Seen::Answered { request, reply: json!({"ok": ok}) }]
    };
    let calls = [
        call(json!({"key": "1"}), json!({"id": "cancelled", "at": 100})),
        call(json!({"key": "2", "job": "cancelled"}), json!({"began": false})),
        call(json!({"key": "3"}), json!({"id": "early", "at": 300})),
    ];
    let runs = ["cancelled", "early"].map(|job| Seen::Told(json!({"data": {"job": job}})));
    let records: Vec<_> =
        calls.into_iter().flatten().chain(runs).map(|seen| Record { at: 200, client: 0, seen }).collect();

    let mut report = Report::default();
    Jobs::default().judge(&records, &Weather::default(), 10_000, &mut report);

    assert_eq!(report.violations.into_keys().collect::<Vec<_>>(), [JobRanEarly, CancelledJobRan]);
}
