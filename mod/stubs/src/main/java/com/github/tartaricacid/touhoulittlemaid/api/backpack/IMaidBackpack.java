package com.github.tartaricacid.touhoulittlemaid.api.backpack;

public abstract class IMaidBackpack {
    public abstract int getAvailableMaxContainerIndex();
}
