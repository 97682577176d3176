package dev.paddock.device.cpu;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;

/** Whether the vector kernels can run here. It names no Vector API class, so it loads without the module. */
final class VectorSupport {
    static final boolean AVAILABLE = check();

    private VectorSupport() {}

    private static boolean check() {
        String reason = whyNot();
        if (!reason.isEmpty()) {
            System.getLogger("dev.paddock")
                    .log(
                            System.Logger.Level.WARNING,
                            "Using the plain kernels, which are many times slower: " + reason);
        }
        return reason.isEmpty();
    }

    /** Vector code that the optimising compiler does not turn into instructions is far slower than plain loops. */
    private static String whyNot() {
        if (ModuleLayer.boot().findModule("jdk.incubator.vector").isEmpty()) {
            return "start Java with --add-modules jdk.incubator.vector.";
        } else if (option("UseFMA", "true").equals("false")) {
            return "this processor has no fused multiply-add.";
        } else if (!option("TieredStopAtLevel", "4").equals("4")
                || option("UseCompiler", "true").equals("false")) {
            return "the JVM's optimising compiler is switched off.";
        }
        return "";
    }

    /** Whether there are 32 vector registers rather than the 16 of x86 before AVX-512. */
    static boolean hasManyRegisters() {
        return Integer.parseInt(option("UseAVX", "3")) >= 3;
    }

    private static String option(String name, String fallback) {
        try {
            HotSpotDiagnosticMXBean diagnostics = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
            return diagnostics == null
                    ? fallback
                    : diagnostics.getVMOption(name).getValue();
        } catch (IllegalArgumentException noSuchOption) {
            return fallback;
        }
    }
}
