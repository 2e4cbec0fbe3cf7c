package dev.fanfleet.json.internal.types;

import dev.fanfleet.core.Event;
import dev.fanfleet.launch.JobResult;
import dev.fanfleet.launch.JobStatus;
import dev.fanfleet.launch.NcclResult;
import dev.fanfleet.launch.NcclSearchResult;
import dev.fanfleet.launch.NcclVerdict;
import dev.fanfleet.launch.preflight.Finding;
import dev.fanfleet.launch.preflight.Report;
import dev.fanfleet.launch.run.Attempt;
import dev.fanfleet.launch.run.RunPlan;
import dev.fanfleet.launch.run.RunResult;
import dev.fanfleet.launch.run.RunStatus;

/** What jobs, runs and checks report. These are only written. */
final class ResultTypes {
    private ResultTypes() {}

    static void addTo(Types types) {
        types.output(Event.class)
                .with("time", Event::time)
                .with("kind", Event::kind)
                .with("operation", Event::operation)
                .with("step", Event::step)
                .with("dataset", Event::dataset)
                .with("share", Event::share)
                .with("job", Event::job)
                .with("run", Event::run)
                .with("subject", Event::subject)
                .with("message", Event::message)
                .with("completed", Event::completed)
                .with("total", Event::total);
        types.output(JobStatus.class)
                .with("id", JobStatus::id)
                .with("name", JobStatus::name)
                .with("state", JobStatus::state)
                .with("schedulerState", JobStatus::schedulerState)
                .with("reason", JobStatus::reason)
                .with("hosts", JobStatus::hosts)
                .with("exitCode", JobStatus::exitCode)
                .with("cause", JobStatus::cause)
                .with("failedHost", JobStatus::failedHost)
                .with("lastLines", JobStatus::lastLines)
                .with("submitTime", JobStatus::submitTime)
                .with("startTime", JobStatus::startTime)
                .with("endTime", JobStatus::endTime)
                .with("elements", JobStatus::elements);
        types.writtenAs(JobResult.class, JobResult::status);
        types.output(RunPlan.class)
                .with("name", RunPlan::name)
                .with("action", RunPlan::action)
                .with("steps", RunPlan::steps);
        types.output(Attempt.class)
                .with("number", Attempt::number)
                .with("jobId", Attempt::jobId)
                .with("jobHandle", Attempt::jobHandle)
                .with("logFile", Attempt::logFile)
                .with("hosts", Attempt::hosts)
                .with("outcome", Attempt::outcome)
                .with("reason", Attempt::reason)
                .with("cause", Attempt::cause)
                .with("lastLines", Attempt::lastLines);
        types.output(RunStatus.class)
                .with("name", RunStatus::name)
                .with("state", RunStatus::state)
                .with("reason", RunStatus::reason)
                .with("released", RunStatus::released)
                .with("excludedHosts", RunStatus::excludedHosts)
                .with("attempts", RunStatus::attempts);
        types.writtenAs(RunResult.class, RunResult::status);
        types.output(Finding.class)
                .with("host", Finding::host)
                .with("check", Finding::check)
                .with("status", Finding::status)
                .with("found", Finding::found)
                .with("wanted", Finding::wanted)
                .with("remedy", Finding::remedy)
                .with("advice", Finding::advice);
        types.output(Report.class)
                .with("passed", Report::passed)
                .with("hosts", Report::hosts)
                .with("findings", Report::findings);
        types.output(NcclResult.class)
                .with("ranks", NcclResult::ranks)
                .with("peakBusBandwidth", NcclResult::peakBusBandwidth)
                .with("averageBusBandwidth", NcclResult::averageBusBandwidth)
                .with("wrongValues", NcclResult::wrongValues)
                .with("busBandwidths", NcclResult::busBandwidths);
        types.output(NcclSearchResult.class)
                .with("goodHosts", NcclSearchResult::goodHosts)
                .with("badHosts", NcclSearchResult::badHosts)
                .with("undecidedHosts", NcclSearchResult::undecidedHosts)
                .with("excludedNodes", NcclSearchResult::excludedNodes)
                .with("rounds", NcclSearchResult::rounds)
                .with("problems", NcclSearchResult::problems);
        types.output(NcclVerdict.class)
                .with("passed", NcclVerdict::passed)
                .with("problems", NcclVerdict::problems)
                .with("result", NcclVerdict::result);
    }
}
