package maidlink.tlm;

import maidlink.text.Log;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;

final class GameLog implements Log {
    private final Logger logger = LogManager.getLogger("maidlink");

    @Override
    public void debug(String line) {
        logger.debug(line);
    }

    @Override
    public void info(String line) {
        logger.info(line);
    }

    @Override
    public void warn(String line, Throwable error) {
        logger.warn(line, error);
    }
}
