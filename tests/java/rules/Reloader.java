package rules;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * Reloads a set of rules again and again. As `leaky` it keeps every loader, and as `healthy` only the last.
 * With `wait` it then stands still until standard input ends, and leaks until it dies if that had a byte.
 */
public final class Reloader {
    static final int CLASSES_PER_LOADER = 50;
    static final List<Object> LOADED = new ArrayList<>();
    static volatile Object scratch;

    public static void main(String[] args) throws Exception {
        boolean leaks = args[0].equals("leaky");
        for (int round = Integer.parseInt(args[1]); round > 0; round--) {
            if (!leaks) LOADED.clear();
            reload();
            for (int i = 0; i < 400; i++) scratch = new byte[50_000];
            if (round % 2 == 1) System.gc();
            Thread.sleep(100);
        }
        System.out.println("ready");
        if (args.length > 2 && System.in.read() >= 0) while (true) reload();
    }

    private static void reload() throws Exception {
        ByteArrayOutputStream template = new ByteArrayOutputStream();
        try (InputStream in = Reloader.class.getResourceAsStream("Rule00.class")) {
            for (int b; (b = in.read()) >= 0; ) template.write(b);
        }
        RuleLoader loader = new RuleLoader();
        Class<?> rule = null;
        for (int i = 0; i < CLASSES_PER_LOADER; i++) {
            String renamed = template.toString("ISO-8859-1").replace("Rule00", "Rule" + (10 + i));
            rule = loader.define(renamed.getBytes(StandardCharsets.ISO_8859_1));
        }
        LOADED.add(rule);
    }
}

final class RuleLoader extends ClassLoader {
    Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
}

/** Methods are what takes metaspace. */
final class Rule00 {
    int a() { return 1; } int b() { return 2; } int c() { return 3; } int d() { return 4; } int e() { return 5; }
    int f() { return 1; } int g() { return 2; } int h() { return 3; } int i() { return 4; } int j() { return 5; }
    int k() { return 1; } int l() { return 2; } int m() { return 3; } int n() { return 4; } int o() { return 5; }
    int p() { return 1; } int q() { return 2; } int r() { return 3; } int s() { return 4; } int t() { return 5; }
    int u() { return 1; } int v() { return 2; } int w() { return 3; } int x() { return 4; } int y() { return 5; }
}
