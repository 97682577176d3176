package dev.paddock.api;

import dev.paddock.api.TestServer.Part;
import dev.paddock.api.TestServer.Reply;
import dev.paddock.task.ocr.Recorded;
import dev.paddock.task.ocr.Role;
import dev.paddock.task.picture.Picture;
import dev.paddock.task.picture.PictureFile;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.stream.Stream;

/** The tiny models of {@code record_pipeline.py}, which read a script of coloured cells. */
final class OcrModels {
    /** Each is uploaded under the name of its role. */
    static final String WHOLE_PIPELINE = """
            {"type": "ocr", "detector": "detector", "recognizer": "recognizer", "orientation": "orientation",
             "page_orientation": "page_orientation", "unwarping": "unwarping"}""";

    private OcrModels() {}

    static void uploadAll(TestServer server) {
        for (Role role : Role.values()) {
            upload(server, role.key(), role.key()).expect(201);
        }
    }

    static Reply upload(TestServer server, String name, String folder) {
        return uploadBare(server, name, folder, file(folder, "inference.yml"));
    }

    /** With no configuration file, as older downloads come. */
    static Reply uploadBare(TestServer server, String name, String folder, Part... more) {
        Stream<Part> model = Stream.of(file(folder, "inference.json"), file(folder, "inference.pdiparams"));
        return server.upload(name, Stream.concat(model, Stream.of(more)).toArray(Part[]::new));
    }

    static Reply define(TestServer server, String name, String definition) {
        return server.send("PUT", "/api/pipelines/" + name, BodyPublishers.ofString(definition))
                .join();
    }

    static Picture page() {
        return decode(Recorded.bytes("page.png"));
    }

    static Picture decode(byte[] file) {
        return PictureFile.decode("test", file, Long.MAX_VALUE);
    }

    private static Part file(String folder, String name) {
        return Part.file(name, Recorded.bytes(folder + "/" + name));
    }
}
