package com.github.tartaricacid.touhoulittlemaid.util;

import java.util.concurrent.LinkedBlockingDeque;

public class CappedQueue<T> {
    private final LinkedBlockingDeque<T> deque = new LinkedBlockingDeque<>();

    public void add(T element) {
        deque.offerFirst(element);
    }

    /** The newest is first. */
    public LinkedBlockingDeque<T> getDeque() {
        return deque;
    }
}
