import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import jakarta.jms.InvalidSelectorException;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.filter.BooleanExpression;
import org.apache.activemq.filter.NonCachedMessageEvaluationContext;
import org.apache.activemq.selector.SelectorParser;

/**
 * Reads lines of URL-encoded words: "message NAME VALUE…", or "selector TEXT". For each selector it
 * prints "refused", or a letter for each message before it: true, false, unknown, or an error.
 */
class Selectors {
  /** What ActiveMQ's STOMP adapter puts before a subscription's selector. */
  static final String AS_STOMP = "convert_string_expressions:";

  public static void main(String[] args) throws Exception {
    List<ActiveMQMessage> messages = new ArrayList<>();
    for (String line : Files.readAllLines(Path.of(args[0]))) {
      String[] words = line.split(" ", -1);
      for (int i = 0; i < words.length; i++) words[i] = URLDecoder.decode(words[i], StandardCharsets.UTF_8);
      if (words[0].equals("message")) messages.add(message(words));
      else System.out.println(answers(words[1], messages));
    }
  }

  static ActiveMQMessage message(String[] words) throws Exception {
    ActiveMQMessage message = new ActiveMQMessage();
    for (int i = 1; i < words.length; i += 2) {
      String value = words[i + 1];
      switch (words[i]) {
        case "JMSPriority" -> message.setJMSPriority(Integer.parseInt(value));
        case "JMSTimestamp" -> message.setJMSTimestamp(Long.parseLong(value));
        case "JMSType" -> message.setJMSType(value);
        default -> message.setProperty(words[i], value);
      }
    }
    return message;
  }

  static String answers(String selector, List<ActiveMQMessage> messages) {
    BooleanExpression expression;
    try {
      expression = SelectorParser.parse(AS_STOMP + selector);
    } catch (InvalidSelectorException refusal) {
      return "refused";
    }
    StringBuilder letters = new StringBuilder();
    for (ActiveMQMessage message : messages) {
      var context = new NonCachedMessageEvaluationContext();
      context.setMessageReference(message);
      try {
        // `matches` is what the broker calls. `evaluate` tells false from unknown.
        letters.append(expression.matches(context) ? 'T' : expression.evaluate(context) == null ? 'U' : 'F');
      } catch (Exception failure) {
        letters.append('E');
      }
    }
    return letters.toString();
  }
}
