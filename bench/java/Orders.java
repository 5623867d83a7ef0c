import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.stream.Collectors;

/** Takes the harness's orders, one a line, and answers the nth with "answer N NUMBER...". */
interface Orders {
  long[] obey(String[] words) throws Exception;

  static void serve(Orders orders) {
    Thread.setDefaultUncaughtExceptionHandler((thread, error) -> fail(error));
    var input = new BufferedReader(new InputStreamReader(System.in));
    try {
      int answered = 0;
      for (String line; (line = input.readLine()) != null; ) {
        var numbers = Arrays.stream(orders.obey(line.split(" "))).mapToObj(Long::toString);
        System.out.println("answer " + ++answered + " " + numbers.collect(Collectors.joining(" ")));
      }
    } catch (Exception error) {
      fail(error);
    }
    Runtime.getRuntime().halt(0);
  }

  /** Ends the program, where a client's own threads would swallow the error or try again. */
  static void fail(Throwable error) {
    error.printStackTrace();
    Runtime.getRuntime().halt(1);
  }
}
