package dev.fanfleet.launch.preflight.internal.accelerator;

import dev.fanfleet.core.internal.text.ShellWords;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Verdict;
import dev.fanfleet.launch.preflight.internal.probe.ProbeScript;
import dev.fanfleet.launch.preflight.internal.probe.Versions;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds packages of CUDA and driver releases before the given ones. */
public record OldPackagesCheck(String cuda, String driver) {
    /** NVIDIA puts the CUDA release in the name, as in cuda-cudart-10-1 and cuda-repo-rhel7-10-1-local-10.1.243. */
    private static final Pattern CUDA_IN_NAME = Pattern.compile(
            "(?:cuda|libcu[a-z]+|libnpp|libnv[a-z]+)(?:-[a-z][a-z0-9]*)*-(\\d{1,2})-(\\d)(?:-local.*)?");
    /** Debian's and Ubuntu's own packages, and the meta package, have it in the version alone. */
    private static final Pattern CUDA_IN_VERSION =
            Pattern.compile("(?:cuda|nvidia-cuda-[a-z-]+) (?:\\d+:)?(\\d{1,2})\\.(\\d)\\D.*");
    /** Only a driver has a three-digit version: the container toolkit, for one, is nvidia-container-toolkit 1.17. */
    private static final Pattern DRIVER =
            Pattern.compile("\\S*(?:nvidia|cuda-drivers|libcuda1)\\S* (?:\\d+:)?(\\d{3}(?:\\.\\d{1,9})+).*");

    public OldPackagesCheck {
        Versions.require("cuda", cuda);
        Versions.require("driver", driver);
    }

    public Check check() {
        String wanted = "none of CUDA before " + cuda + " or of a driver before " + driver;
        return ProbeScript.check("old NVIDIA packages", wanted, DeviceProbeReader.SCRIPT.call("packages"), fields -> {
            List<String> old = fields.all("package").stream()
                    .filter(this::isOld)
                    .map(OldPackagesCheck::name)
                    .distinct()
                    .sorted()
                    .toList();
            if (old.isEmpty()) {
                return Verdict.pass("none");
            }
            // This is advice instead of a remedy, because the package manager also removes whatever depends on them.
            return Verdict.fail(old.size() == 1 ? old.get(0) : old.get(0) + " and " + (old.size() - 1) + " more")
                    .withAdvice("Run this, and read what else it would remove: "
                            + fields.find("manager").orElse("yum") + " remove " + ShellWords.join(old));
        });
    }

    private boolean isOld(String nameAndVersion) {
        Matcher inDriver = DRIVER.matcher(nameAndVersion);
        if (inDriver.matches()) {
            return !Versions.atLeast(inDriver.group(1), driver);
        }
        return Stream.of(CUDA_IN_NAME.matcher(name(nameAndVersion)), CUDA_IN_VERSION.matcher(nameAndVersion))
                .filter(Matcher::matches)
                .anyMatch(release -> !Versions.atLeast(release.group(1) + "." + release.group(2), cuda));
    }

    private static String name(String nameAndVersion) {
        return nameAndVersion.split(" ", 2)[0];
    }
}
