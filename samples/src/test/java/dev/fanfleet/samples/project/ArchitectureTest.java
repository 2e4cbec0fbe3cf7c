package dev.fanfleet.samples.project;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.JavaType;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.fanfleet.core.FanfleetException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the boundaries between modules, and between what is promised and what is internal. */
class ArchitectureTest {
    private static final JavaClasses ALL = new ClassFileImporter()
            .withImportOption(location -> !location.contains("/test-classes/") && !location.contains("-tests.jar"))
            .importPackages("dev.fanfleet");

    private static final String PROFILES = "dev.fanfleet.accelerators.internal.profile";

    private static final Set<String> PUBLIC_PACKAGES = Set.of(
            "dev.fanfleet.core",
            "dev.fanfleet.oci.storage",
            "dev.fanfleet.accelerators",
            "dev.fanfleet.launch",
            "dev.fanfleet.launch.preflight",
            "dev.fanfleet.launch.run",
            "dev.fanfleet.launch.watch",
            "dev.fanfleet.launch.testing",
            "dev.fanfleet.json",
            "dev.fanfleet.testkit");

    @ParameterizedTest
    @CsvSource({
        "core, ''",
        "accelerators, ''",
        "launch, dev.fanfleet.accelerators..",
        "oci.storage, com.oracle.bmc.. org.glassfish.jersey.. io.github.resilience4j..",
        "json, dev.fanfleet.accelerators.. dev.fanfleet.launch.. dev.fanfleet.oci.storage com.fasterxml.jackson..",
        "testkit, com.github.tomakehurst.wiremock.. wiremock.. org.junit.."
    })
    void aModuleUsesOnlyWhatTheDesignGivesIt(String module, String others) {
        String everyones = "java.. org.slf4j.. org.jspecify.. org.immutables.. dev.fanfleet.core.. ";
        String own = "dev.fanfleet." + module + "..";

        classes()
                .that()
                .resideInAPackage(own)
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage((everyones + own + " " + others).strip().split(" "))
                .check(ALL);
    }

    @ParameterizedTest
    @ValueSource(strings = {"oci.storage", "accelerators", "launch", "json", "testkit"})
    void aModulesInternalsAreItsOwn(String module) {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.fanfleet." + module + "..")
                .should()
                .dependOnClassesThat(resideInAPackage("dev.fanfleet." + module + "..internal..")
                        .and(resideOutsideOfPackage(PROFILES)))
                .check(ALL);
    }

    @Test
    void onlyLaunchSharesTheVendorProfiles() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.fanfleet.accelerators..", "dev.fanfleet.launch..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage(PROFILES)
                .check(ALL);
    }

    /** Public types delegate to internal packages, which take them as arguments, so they are left out. */
    @Test
    void internalPackagesHaveNoCycles() {
        slices().matching("dev.fanfleet.(**)")
                .should()
                .beFreeOfCycles()
                .check(ALL.that(resideInAPackage("..internal..")));
    }

    @Test
    void samplesUseThePublicApiAlone() {
        noClasses()
                .that()
                .resideInAPackage("dev.fanfleet.samples..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.fanfleet..internal..")
                .check(ALL);
    }

    @Test
    void everyPackageIsPublicOrInternalAndNullMarked() {
        assertThat(library().map(JavaClass::getPackage).distinct()).allSatisfy(found -> {
            assertThat(found.getName()).matches(name -> PUBLIC_PACKAGES.contains(name) || name.contains(".internal."));
            assertThat(found.isAnnotatedWith(NullMarked.class))
                    .as("%s is @NullMarked", found.getName())
                    .isTrue();
        });
    }

    @Test
    void publicSignaturesNameOnlyPublicTypes() {
        List<String> leaks = new ArrayList<>();
        published()
                .forEach(type -> signatureTypes(type)
                        .flatMap(used -> used.getAllInvolvedRawTypes().stream())
                        .filter(used -> !mayAppearInSignatures(used) && !isJacksonInJson(used, type))
                        .forEach(used -> leaks.add(type.getName() + " exposes " + used.getName())));

        assertThat(leaks).isEmpty();
    }

    @Test
    void publicTypesLeaveRoomToGrow() {
        assertThat(published())
                .isNotEmpty()
                .noneMatch(type -> type.isRecord() || type.reflect().isSealed());
        assertThat(published().map(JavaClass::getSimpleName)).noneMatch(name -> name.startsWith("Immutable"));
    }

    /** So a value can gain a field, which is an abstract method, without breaking anyone. */
    @Test
    void usersCannotExtendAbstractClasses() {
        assertThat(published()
                        .filter(type ->
                                !type.isInterface() && type.getModifiers().contains(JavaModifier.ABSTRACT))
                        .flatMap(type -> type.getConstructors().stream()))
                .isNotEmpty()
                .noneMatch(ArchitectureTest::isVisible);
    }

    @Test
    void errorsShareOneRoot() {
        assertThat(published().filter(type -> type.isAssignableTo(Throwable.class)))
                .isNotEmpty()
                .allMatch(type -> type.isAssignableTo(FanfleetException.class));
    }

    @Test
    void theLibraryIsAGuest() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.fanfleet.samples..")
                .should()
                .callMethod(System.class, "exit", int.class)
                .orShould()
                .callMethod(System.class, "setProperty", String.class, String.class)
                .orShould()
                .callMethod(Runtime.class, "addShutdownHook", Thread.class)
                .orShould()
                .accessField(System.class, "out")
                .orShould()
                .accessField(System.class, "err")
                .check(ALL);
    }

    private static Stream<JavaClass> library() {
        return ALL.stream().filter(type -> !type.getPackageName().startsWith("dev.fanfleet.samples"));
    }

    private static Stream<JavaClass> published() {
        return library().filter(ArchitectureTest::isPublished);
    }

    private static boolean isPublished(JavaClass type) {
        return PUBLIC_PACKAGES.contains(type.getPackageName())
                && type.getModifiers().contains(JavaModifier.PUBLIC)
                && type.getEnclosingClass().map(ArchitectureTest::isPublished).orElse(true);
    }

    private static Stream<JavaType> signatureTypes(JavaClass type) {
        List<JavaType> types = new ArrayList<>(type.getInterfaces());
        type.getSuperclass().ifPresent(types::add);
        type.getFields().stream().filter(ArchitectureTest::isVisible).forEach(field -> types.add(field.getType()));
        for (JavaCodeUnit unit : type.getCodeUnits()) {
            if (isVisible(unit)) {
                types.add(unit.getReturnType());
                types.addAll(unit.getParameterTypes());
            }
        }
        return types.stream();
    }

    private static boolean isVisible(JavaMember member) {
        return member.getModifiers().contains(JavaModifier.PUBLIC)
                || member.getModifiers().contains(JavaModifier.PROTECTED);
    }

    private static boolean mayAppearInSignatures(JavaClass type) {
        return type.isPrimitive()
                || isPublished(type)
                || type.getName()
                        .matches("java\\..*|org\\.junit\\.jupiter\\..*|com\\.oracle\\.bmc\\.auth\\..*Provider");
    }

    private static boolean isJacksonInJson(JavaClass used, JavaClass user) {
        return used.getName().startsWith("com.fasterxml.jackson.")
                && user.getPackageName().equals("dev.fanfleet.json");
    }
}
