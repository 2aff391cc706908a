package io.dorislite.catalog;

import io.dorislite.error.ErrorCode;
import io.dorislite.error.NameSuggestion;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The resources and storage policies of a database, in the order of their creation. */
public record StorageCatalog(List<Resource> resources, List<StoragePolicy> policies) {
    public static final StorageCatalog NONE = new StorageCatalog(List.of(), List.of());

    public StorageCatalog {
        resources = List.copyOf(resources);
        policies = List.copyOf(policies);
    }

    public Optional<Resource> findResource(String name) {
        return resources.stream()
                .filter(resource -> Names.same(resource.name(), name))
                .findFirst();
    }

    public Resource resource(String name) {
        return findResource(name)
                .orElseThrow(() -> ErrorCode.UNKNOWN_OBJECT.exception("Unknown resource `" + name + "`"
                        + NameSuggestion.didYouMean(
                                name, resources.stream().map(Resource::name).toList())));
    }

    public Resource resource(long id) {
        return resources.stream()
                .filter(resource -> resource.id() == id)
                .findFirst()
                .orElseThrow(() ->
                        ErrorCode.UNKNOWN_OBJECT.exception("A resource that the statement uses has been dropped"));
    }

    public Optional<StoragePolicy> findPolicy(String name) {
        return policies.stream()
                .filter(policy -> Names.same(policy.name(), name))
                .findFirst();
    }

    public StoragePolicy policy(String name) {
        return findPolicy(name)
                .orElseThrow(() -> ErrorCode.UNKNOWN_OBJECT.exception("Unknown storage policy `" + name + "`"
                        + NameSuggestion.didYouMean(
                                name, policies.stream().map(StoragePolicy::name).toList())));
    }

    /** Adds a resource, or replaces the resource that has the same id. */
    public StorageCatalog with(Resource resource) {
        return new StorageCatalog(replacing(resources, old -> old.id() == resource.id(), resource), policies);
    }

    /** Adds a policy, or replaces the policy that has the same name. */
    public StorageCatalog with(StoragePolicy policy) {
        return new StorageCatalog(resources, replacing(policies, old -> Names.same(old.name(), policy.name()), policy));
    }

    public void requireUnused(Resource resource) {
        for (StoragePolicy policy : policies) {
            if (policy.resourceId() == resource.id()) {
                throw ErrorCode.OBJECT_IN_USE.exception("Cannot drop resource `" + resource.name()
                        + "`: storage policy `" + policy.name() + "` uses it; drop the policy first");
            }
        }
    }

    public StorageCatalog without(Resource resource) {
        requireUnused(resource);
        return new StorageCatalog(
                resources.stream().filter(old -> old.id() != resource.id()).toList(), policies);
    }

    public StorageCatalog without(StoragePolicy policy) {
        return new StorageCatalog(
                resources, policies.stream().filter(old -> !old.equals(policy)).toList());
    }

    /** Deactivates every resource. A backup needs this, so that merely opening it never touches the object store. */
    public StorageCatalog recordedOnly() {
        return new StorageCatalog(resources.stream().map(Resource::recordedOnly).toList(), policies);
    }

    private static <T> List<T> replacing(List<T> items, Predicate<T> replaced, T item) {
        return items.stream().anyMatch(replaced)
                ? items.stream().map(old -> replaced.test(old) ? item : old).toList()
                : Stream.concat(items.stream(), Stream.of(item)).toList();
    }
}
