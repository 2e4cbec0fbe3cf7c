package dev.fanfleet.testkit.contract;

/**
 * The contract against a real tenancy, which costs money. Its name keeps it out of every build: it runs only when asked
 * for by name, and only on what its system properties name. See docs/testing.md.
 */
class TenancyAcceptance extends ServiceContract {
    @Override
    Target target() {
        return Target.read(System.getProperties());
    }
}
