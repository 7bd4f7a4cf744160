/** Carries out the steps of a scenario with one client. */
interface Interpreter extends AutoCloseable {
    /** Returns the report: "ok", "nothing", "error REASON", or a message's body. NAME=value fields follow tabs. */
    String run(Scenario.Step step) throws Exception;
}
