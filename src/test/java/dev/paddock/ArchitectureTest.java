package dev.paddock;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    /** A package may use only those before it. A sub-package that is not listed counts as its parent. */
    private static final List<String> ORDER = List.of(
            "error",
            "tensor",
            "program",
            "format",
            "graph",
            "kernel",
            "passes",
            "ops",
            "autodiff",
            "device",
            "device.cpu",
            "device.cuda",
            "engine",
            "scheduler",
            "task",
            "repository",
            "inference",
            "metrics",
            "api",
            "cli");

    private static final int FIRST_OF_SERVER = ORDER.indexOf("repository");
    private static final List<String> PUBLIC_API = List.of("error", "tensor", "engine");
    private static final String ROOT = "dev.paddock.";
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.paddock");

    @Test
    void everyPackageHasItsPlaceInTheOrder() {
        classes().should().resideInAnyPackage(patterns(ORDER)).check(CLASSES);
    }

    @Test
    void aPackageUsesOnlyThoseBeforeIt() {
        assertThat(CLASSES.stream()
                        .flatMap(origin -> origin.getDirectDependenciesFromSelf().stream())
                        .filter(use -> placeOf(use.getTargetClass()) > placeOf(use.getOriginClass()))
                        .map(use -> use.getDescription()))
                .isEmpty();
    }

    @Test
    void theLibraryNeedsNothingOfTheServer() {
        noClasses()
                .that()
                .resideInAnyPackage(patterns(ORDER.subList(0, FIRST_OF_SERVER)))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "org.springframework..",
                        "io.micrometer..",
                        "jakarta..",
                        "org.apache.catalina..",
                        "org.apache.tomcat..",
                        "org.flywaydb..",
                        "org.h2..",
                        "com.zaxxer..",
                        "picocli..")
                .check(CLASSES);
    }

    @Test
    void thePublicApiShowsNoOtherPackage() {
        assertThat(CLASSES.stream()
                        .filter(type -> isPublicApi(type) && type.getModifiers().contains(JavaModifier.PUBLIC))
                        .flatMap(type -> type.getCodeUnits().stream())
                        .filter(unit -> unit.getModifiers().contains(JavaModifier.PUBLIC))
                        .filter(unit -> signatureOf(unit).anyMatch(type -> placeOf(type) >= 0 && !isPublicApi(type)))
                        .map(JavaCodeUnit::getFullName))
                .isEmpty();
    }

    /** NullAway checks only the packages that are marked. */
    @Test
    void everyPackageIsNullMarked() {
        assertThat(CLASSES.stream()
                        .map(JavaClass::getPackage)
                        .filter(where -> !where.isAnnotatedWith(NullMarked.class))
                        .map(where -> where.getName())
                        .distinct())
                .isEmpty();
    }

    private static Stream<JavaClass> signatureOf(JavaCodeUnit unit) {
        return unit.getAllInvolvedRawTypes().stream();
    }

    private static boolean isPublicApi(JavaClass type) {
        return placeOf(type) >= 0 && PUBLIC_API.contains(ORDER.get(placeOf(type)));
    }

    /** -1 for a class that is not ours. */
    private static int placeOf(JavaClass type) {
        String name = type.getBaseComponentType().getPackageName() + ".";
        int place = ORDER.size() - 1;
        while (place >= 0 && !name.startsWith(ROOT + ORDER.get(place) + ".")) {
            place--;
        }
        return place;
    }

    private static String[] patterns(List<String> packages) {
        return packages.stream().map(name -> ROOT + name + "..").toArray(String[]::new);
    }
}
