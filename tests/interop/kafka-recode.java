import java.nio.ByteBuffer;
import java.nio.file.*;
import java.util.HexFormat;
import org.apache.kafka.common.message.*;
import org.apache.kafka.common.protocol.*;

/** Reads lines of "key version side hex", and passes each message through Kafka's generated codecs. */
class Recode {
  public static void main(String[] args) throws Exception {
    int same = 0;
    for (var line : Files.readAllLines(Path.of(args[0]))) {
      var words = line.split(" ");
      var type = ApiMessageType.fromApiKey(Short.parseShort(words[0]));
      short version = Short.parseShort(words[1]);
      try {
        if (comesBack(type, version, words[2].equals("request"), HexFormat.of().parseHex(words[3]))) same++;
        else System.out.println(type + " " + version + " " + words[2] + " differs");
      } catch (RuntimeException error) {
        System.out.println(type + " " + version + " " + words[2] + ": " + error);
      }
    }
    System.out.println(same + " came back the same");
  }

  static boolean comesBack(ApiMessageType type, short version, boolean request, byte[] bytes) {
    var input = new ByteBufferAccessor(ByteBuffer.wrap(bytes));
    if (request) new RequestHeaderData(input, type.requestHeaderVersion(version));
    else new ResponseHeaderData(input, type.responseHeaderVersion(version));
    var body = input.buffer().slice();
    ApiMessage message = request ? type.newRequest() : type.newResponse();
    message.read(input, version);
    return MessageUtil.toByteBufferAccessor(message, version).buffer().equals(body);
  }
}
