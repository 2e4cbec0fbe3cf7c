package example.spring;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.fanfleet.json.FanfleetModule;
import dev.fanfleet.launch.Launch;
import example.full.Everything;
import example.light.Jobs;
import io.github.resilience4j.retry.RetryRegistry;
import java.io.IOException;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

@SpringBootApplication
public class Application {
    @Bean
    FanfleetModule fanfleetModule() {
        return new FanfleetModule();
    }

    public static void main(String[] arguments) throws IOException {
        try (ConfigurableApplicationContext spring = SpringApplication.run(Application.class)) {
            Jobs.expect(1, spring.getBean(RetryRegistry.class).retry("own").executeSupplier(() -> 1));
            Launch launch = spring.getBean(ObjectMapper.class).readValue("{\"command\": [\"a\"], \"nodes\": 2}", Launch.class);
            Jobs.expect(2, launch.nodes());
            Everything.main(arguments);
        }
    }
}
